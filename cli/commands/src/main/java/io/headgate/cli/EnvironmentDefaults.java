package io.headgate.cli;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Gives an option that is not on the command line the value of its variable: HEADGATE_DATA_DIR for --data-dir. */
final class EnvironmentDefaults implements IDefaultValueProvider {
    private final Map<String, String> environment;

    EnvironmentDefaults(Map<String, String> environment) {
        this.environment = environment;
    }

    @Override
    public @Nullable String defaultValue(ArgSpec argument) {
        return variableSetFor(argument).map(environment::get).orElse(null);
    }

    /** The name of the argument's variable, if that is set and not empty. */
    Optional<String> variableSetFor(@Nullable ArgSpec argument) {
        // Deployments set HEADGATE_VERSION for their own ends; it must not turn every command into --version.
        if (!(argument instanceof OptionSpec option) || option.usageHelp() || option.versionHelp()) {
            return Optional.empty();
        }
        String name = "HEADGATE_"
                + option.longestName().substring(2).replace('-', '_').toUpperCase(Locale.ROOT);
        return environment.getOrDefault(name, "").isEmpty() ? Optional.empty() : Optional.of(name);
    }
}
