package io.headgate.agent.scripted;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Keeps the manual's examples the same as the code that the tests run. */
public final class Manual {
    private Manual() {}

    /** The page must have all of the test class's source that follows its imports. */
    public static void assertShows(String page, Class<?> example) throws IOException {
        String source =
                Files.readString(Path.of("src/test/java", example.getName().replace('.', '/') + ".java"));
        String shown = source.substring(source.indexOf(";\n", source.lastIndexOf("\nimport ")) + 1)
                .strip();
        assertThat(Files.readString(Path.of("../../docs", page))).contains("```java\n" + shown + "\n```");
    }
}
