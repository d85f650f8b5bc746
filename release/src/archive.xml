<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <!-- Every mode is given, the folders' too, so that no umask matters. -->
  <files>
    <file>
      <source>${project.basedir}/../strew</source>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/completion.sh</source>
      <outputDirectory>deploy</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory/>
      <includes>
        <include>LICENSE</include>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
        <include>deploy</include>
        <include>deploy/strew.service</include>
        <include>scripts</include>
        <include>scripts/common.sh</include>
        <include>docs/**</include>
        <include>monitoring/**</include>
      </includes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../gateway/target/lib</directory>
      <outputDirectory>lib</outputDirectory>
      <!-- The launcher's class archive fits only the JVM that wrote it. -->
      <excludes>
        <exclude>*.jsa</exclude>
      </excludes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>
</assembly>
