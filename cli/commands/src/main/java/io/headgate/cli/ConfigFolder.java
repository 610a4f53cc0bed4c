package io.headgate.cli;

import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the YAML files in a folder and below it. */
final class ConfigFolder {
    private ConfigFolder() {}

    /** In order of their names. Names that start with a dot are left out: behind them a ConfigMap has each file again. */
    static List<Path> files(Path folder, OutputOption output) {
        List<Path> files = new ArrayList<>();
        try {
            Files.walkFileTree(
                    folder, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
                        @Override
                        public FileVisitResult preVisitDirectory(Path inner, BasicFileAttributes attributes) {
                            return !inner.equals(folder) && isHidden(inner)
                                    ? FileVisitResult.SKIP_SUBTREE
                                    : FileVisitResult.CONTINUE;
                        }

                        @Override
                        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                            if (!isHidden(file)) {
                                files.add(file);
                            }
                            return FileVisitResult.CONTINUE;
                        }
                    });
        } catch (IOException e) {
            throw new BadInputException(folder + ": cannot be listed: " + e.getMessage());
        }
        Map<Boolean, List<Path>> byKind = files.stream()
                .sorted()
                .collect(Collectors.partitioningBy(file -> file.toString().matches("(?is).*\\.ya?ml")));
        output.warn(byKind.getOrDefault(false, List.of()).stream()
                .map(file -> file + ": skipped, since it is not named .yaml or .yml; give its path to import it")
                .toList());
        List<Path> configs = byKind.getOrDefault(true, List.of());
        if (configs.isEmpty()) {
            throw new BadInputException(folder + ": has no .yaml or .yml files");
        }
        return configs;
    }

    private static boolean isHidden(Path path) {
        return String.valueOf(path.getFileName()).startsWith(".");
    }
}
