<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>strew</groupId>
    <artifactId>strew</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>store</artifactId>
  <description>Buckets and objects, deduplicated and dispersed over clouds.</description>

  <properties>
    <may.use>strew:codec,strew:s3-adapters,strew:keyservice,strew:testbed:*:*:test</may.use>
    <forkCount>4</forkCount>
    <!-- The simulation is the longest, so it goes first. -->
    <surefire.runOrder>reversealphabetical</surefire.runOrder>
    <!-- It schedules virtual threads itself, and drops those of a process that it kills. -->
    <test.flags>--add-opens=java.base/java.lang=ALL-UNNAMED -Djdk.trackAllThreads=false</test.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>strew</groupId>
      <artifactId>codec</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>strew</groupId>
      <artifactId>s3-adapters</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>strew</groupId>
      <artifactId>keyservice</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.github.ben-manes.caffeine</groupId>
      <artifactId>caffeine</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.luben</groupId>
      <artifactId>zstd-jni</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <version>7.1.0</version>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <version>42.7.15</version>
    </dependency>
    <!-- The driver's classes carry these annotations, and the compiler warns if it cannot read them. -->
    <dependency>
      <groupId>org.checkerframework</groupId>
      <artifactId>checker-qual</artifactId>
      <version>3.55.1</version>
    </dependency>
    <dependency>
      <groupId>org.rocksdb</groupId>
      <artifactId>rocksdbjni</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>tools.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-cbor</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-jdk14</artifactId>
      <version>2.0.20</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>strew</groupId>
      <artifactId>testbed</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
