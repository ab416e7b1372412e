<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-lacre">
    <comment>Lacre project</comment>
    <comment xml:lang="es">Proyecto de Lacre</comment>
    <comment xml:lang="pt_BR">Projeto do Lacre</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="lacre"/>
    <glob pattern="*.lacre"/>
    <magic priority="60">
      <match type="string" offset="0" value="SQLite format 3">
        <match type="string" offset="68" value="LACR"/>
      </match>
    </magic>
  </mime-type>
</mime-info>
