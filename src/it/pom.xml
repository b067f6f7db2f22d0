<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.sluice</groupId>
    <artifactId>sluice-parent</artifactId>
    <version>0.2.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>sluice-it</artifactId>
  <packaging>pom</packaging>
  <name>Sluice in other projects</name>
  <description>Installs Sluice into a repository of its own, and builds the consumers against it.</description>

  <properties>
    <skipTests>${maven.test.skip}</skipTests>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.sluice</groupId>
      <artifactId>sluice</artifactId>
    </dependency>
    <dependency>
      <groupId>io.sluice</groupId>
      <artifactId>sluice-servers</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-invoker-plugin</artifactId>
        <version>3.10.1</version>
        <configuration>
          <skipInstallation>${skipTests}</skipInstallation>
          <skipInvocation>${skipTests}</skipInvocation>
          <localRepositoryPath>${project.build.directory}/repository</localRepositoryPath>
          <extraArtifacts>
            <extraArtifact>io.sluice:sluice:${project.version}:jar:all</extraArtifact>
            <extraArtifact>io.sluice:sluice:${project.version}:jar:sources</extraArtifact>
            <extraArtifact>io.sluice:sluice:${project.version}:jar:javadoc</extraArtifact>
          </extraArtifacts>
          <projectsDirectory>consumers</projectsDirectory>
          <pomIncludes>pom.xml</pomIncludes>
          <cloneProjectsTo>${project.build.directory}/consumers</cloneProjectsTo>
          <settingsFile>settings.xml</settingsFile>
          <mergeUserSettings>true</mergeUserSettings>
          <goals>--no-transfer-progress test</goals>
          <!-- Error Prone needs the options of the root, which lies four folders above the clone. -->
          <mavenOpts>-XX:TieredStopAtLevel=1 @../../../../.mvn/jvm.config</mavenOpts>
          <streamLogs>true</streamLogs>
          <properties>
            <sluice.version>${project.version}</sluice.version>
            <docs>${project.basedir}/../../docs</docs>
          </properties>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>install</goal>
              <goal>run</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <configuration>
          <java>
            <includes>
              <include>consumers/**/src/**/*.java</include>
            </includes>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
