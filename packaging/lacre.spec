# PyInstaller's recipe for the folder bundle; build.py runs it. The Windows and macOS branches have not been run.

import sys
from pathlib import Path

sys.path[:0] = [SPECPATH, str(Path(SPECPATH).parent)]

import notices
import trimming
from layout import ICON, ROOT, VERSION, WORK

analysis = Analysis(
    [ROOT / "desktop_app" / "__main__.py"],
    pathex=[ROOT],
    datas=[(ROOT / "resources", "lacre_resources"), (ROOT / "docs", "lacre_manual")],
    # pyreadstat's compiled modules import these, out of PyInstaller's sight.
    hiddenimports=["pyreadstat._readstat_writer", "pyreadstat.worker"],
    excludes=trimming.EXCLUDED_MODULES,
)
if sys.platform == "linux":
    # Copies of the system's libraries would clash with a newer desktop. The .deb depends on them instead.
    analysis.exclude_system_libraries()

extensions = [Path(place).parts[0] for place, _source, kind in analysis.binaries if kind == "EXTENSION"]
modules = [name for name, _source, _kind in analysis.pure] + extensions + ["PyInstaller"]  # Its loader is shipped.
notices.gather(modules, WORK / "licences")
files = trimming.trimmed(analysis.binaries + analysis.datas) + Tree(WORK / "licences", "licences")
archive = PYZ(analysis.pure)


def program(name, console):
    return EXE(
        archive,
        analysis.scripts,
        [("X utf8", None, "OPTION")],  # Redirected output is UTF-8, whatever the system's code page.
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else str(ICON),
        exclude_binaries=True,
    )


programs = [program("lacre", console=sys.platform != "darwin")]
if sys.platform == "win32":
    # A Windows program has either a console or none, so the Start menu gets one of its own.
    programs.append(program("lacre-window", console=False))
folder = COLLECT(*programs, files, name="lacre")

if sys.platform == "darwin":
    project_type = "local.lacre.project"
    BUNDLE(
        folder,
        name="Lacre.app",
        icon=str(ICON),
        version=VERSION,
        bundle_identifier="local.lacre",
        info_plist={
            "CFBundleLocalizations": ["en", "es", "pt-BR"],
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Lacre project",
                    "CFBundleTypeRole": "Editor",
                    "CFBundleTypeIconFile": ICON.name,
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [project_type],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": project_type,
                    "UTTypeDescription": "Lacre project",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["lacre"]},
                }
            ],
        },
    )
