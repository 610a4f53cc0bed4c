package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real script in a tiny checkout, with stand-ins for java and mvn that record how they were called. */
class LauncherTest {
    private static final String JAVA = """
            case $1 in
                -fullversion) echo "openjdk full version \\"$RELEASE\\"" >&2 ;;
                --list-modules) echo jdk.compiler ;;
                *) for word; do printf '[%s]' "$word"; done; echo " pid $$"; ${STAY:+exec sleep 90} ;;
            esac
            """;
    private static final String MAVEN = """
            echo build >> builds
            echo 'chatter from Maven'
            ! grep -q broken cli/commands/src/main/A.java || exit 1
            for word; do case $word in -Dheadgate.dist=*) dist=${word#*=} ;; esac; done
            sleep 0.3
            mkdir "$dist" && cp cli/commands/src/main/A.java "$dist/headgate.jar"
            """;

    @TempDir
    Path folder;

    private Path root;
    private Path source;
    private final Map<String, String> variables = new HashMap<>(Map.of("RELEASE", "17.0.15+6"));

    @BeforeEach
    void layOutACheckout() throws IOException {
        root = folder.toRealPath().resolve("my checkout");
        for (String directory :
                List.of("cli/commands/src/main", ".mvn", "lease-ledger", "ratis-statemachine", "region-agent")) {
            Files.createDirectories(root.resolve(directory));
        }
        Files.createFile(root.resolve("pom.xml"));
        Files.createFile(root.resolve("cli/commands/pom.xml"));
        source = Files.writeString(root.resolve("cli/commands/src/main/A.java"), "one");
        script(root.resolve("headgate"), Files.readString(Path.of("../../headgate")));
        Path bin = Files.createDirectories(folder.resolve("bin"));
        script(bin.resolve("java"), "#!/bin/sh\n" + JAVA);
        script(bin.resolve("mvn"), "#!/bin/sh\n" + MAVEN);
        Files.createSymbolicLink(bin.resolve("headgate"), Path.of("../my checkout/headgate"));
    }

    @Test
    void buildsOnceQuietlyAndPassesArgumentsAsTheyAre() throws Exception {
        assertThat(finish(0, "policy", "a b", "*"))
                .startsWith("headgate: building")
                .contains("[policy][a b][*]")
                .hasLineCount(2);
        assertThat(finish(0, "policy")).hasLineCount(1);
    }

    @Test
    void severalStartedAtOnceShareOneBuildEvenPastADeadOwnersLock() throws Exception {
        Process dead = new ProcessBuilder("true").start();
        dead.waitFor();
        Files.createSymbolicLink(
                Files.createDirectory(root.resolve(".headgate")).resolve("lock"), Path.of("" + dead.pid()));

        try (Program a = start("policy");
                Program b = start("policy");
                Program c = start("policy")) {
            assertThat(List.of(a.awaitExit(), b.awaitExit(), c.awaitExit())).containsOnly(0);
        }
        assertThat(root.resolve("builds")).hasContent("build");
    }

    @Test
    void aRebuildLeavesTheJarsOfARunningServerUntilItHasStopped() throws Exception {
        variables.put("STAY", "yes");
        Path jar;
        try (Program server = start("agent")) {
            jar = Path.of(server.awaitOutput("\\[-jar]\\[(.*?)]"));
            variables.remove("STAY");
            Files.writeString(source, "two");

            assertThat(finish(0, "policy")).contains("building").doesNotContain(jar.toString());
            assertThat(jar).hasContent("one");
        }
        Files.writeString(source, "three");
        finish(0, "policy");
        assertThat(jar).doesNotExist();
    }

    @Test
    void aFailedBuildShowsMavensOutputAndDoesNotBlockTheNext() throws Exception {
        Files.writeString(source, "broken");
        assertThat(finish(1, "policy")).contains("chatter from Maven", "the build failed");

        Files.writeString(source, "mended");
        assertThat(finish(0, "policy")).doesNotContain("waiting");
    }

    @Test
    void flagsSuitTheCommandAndTheJdk() throws Exception {
        assertThat(finish(0, "ledger")).contains("TieredStopAtLevel=1").doesNotContain("sun-misc");
        assertThat(finish(0, "simulate")).contains("SerialGC", "-Xmx2g").doesNotContain("TieredStop", "terminal");

        variables.putAll(Map.of("RELEASE", "25+36", "HEADGATE_JAVA_OPTS", "-Xmx9g -Da=b"));
        assertThat(finish(0, "agent"))
                .containsSubsequence("sun-misc", "[-Xmx2g]", "[-Xmx9g][-Da=b]")
                .doesNotContain("TieredStop");

        variables.put("RELEASE", "1.8.0_402-b06");
        assertThat(finish(1, "agent")).contains("is version 1.8.0_402-b06; Headgate needs a JDK, 17 or newer");
    }

    private String finish(int exitCode, String... args) throws Exception {
        try (Program launcher = start(args)) {
            int actual = launcher.awaitExit();
            assertThat(actual).as(launcher.output()).isEqualTo(exitCode);
            return launcher.output();
        }
    }

    private Program start(String... args) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder(folder.resolve("bin/headgate").toString());
        builder.command().addAll(List.of(args));
        builder.environment().clear();
        builder.environment().put("PATH", folder.resolve("bin") + ":" + System.getenv("PATH"));
        builder.environment().putAll(variables);
        return new Program(builder.directory(folder.toFile()), folder);
    }

    private static void script(Path file, String text) throws IOException {
        assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
    }
}
