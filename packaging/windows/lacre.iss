; The Windows installer, for Inno Setup 6.3 or later. This recipe has not been run.
; packaging/build.py defines Version, Bundle and Icon, and names the output.

[Setup]
AppId=Lacre
AppName=Lacre
AppVersion={#Version}
DefaultDirName={autopf}\Lacre
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0.17763
ChangesAssociations=yes
SetupIconFile={#Icon}
UninstallDisplayIcon={app}\lacre-window.exe
SolidCompression=yes
WizardStyle=modern

[Languages]
Name: "en"; MessagesFile: "compiler:Default.isl"
Name: "es"; MessagesFile: "compiler:Languages\Spanish.isl"
Name: "pt"; MessagesFile: "compiler:Languages\BrazilianPortuguese.isl"

[CustomMessages]
en.Project=Lacre project
es.Project=Proyecto de Lacre
pt.Project=Projeto do Lacre

[InstallDelete]
; A library left by an earlier release could be loaded in place of this one's.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Bundle}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Lacre"; Filename: "{app}\lacre-window.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.lacre"; ValueType: string; ValueData: "Lacre.Project"; Flags: uninsdeletevalue uninsdeletekeyifempty
Root: HKA; Subkey: "Software\Classes\Lacre.Project"; ValueType: string; ValueData: "{cm:Project}"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Lacre.Project\DefaultIcon"; ValueType: string; ValueData: "{app}\lacre-window.exe,0"
Root: HKA; Subkey: "Software\Classes\Lacre.Project\shell\open"; ValueType: string; ValueName: "FriendlyAppName"; ValueData: "Lacre"
Root: HKA; Subkey: "Software\Classes\Lacre.Project\shell\open\command"; ValueType: string; ValueData: """{app}\lacre-window.exe"" ""%1"""

[Run]
Filename: "{app}\lacre-window.exe"; Description: "{cm:LaunchProgram,Lacre}"; Flags: nowait postinstall skipifsilent
