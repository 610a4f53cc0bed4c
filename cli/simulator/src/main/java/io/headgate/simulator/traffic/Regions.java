package io.headgate.simulator.traffic;

import io.headgate.model.stream.AgentMessage;
import java.util.List;

/** The rules for a simulation's regions. Letter case does not tell two apart. */
public final class Regions {
    public static final List<String> USUAL = List.of("us", "eu", "ap");
    public static final int MAX_REGIONS = 64;

    private Regions() {}

    /** Throws IllegalArgumentException for a name that no agent could have. */
    public static String checked(String name) {
        AgentMessage.Hello.checkNames(name, "");
        return name;
    }

    /** The position of the name, or -1. */
    public static int indexOf(List<String> regions, String name) {
        for (int i = 0; i < regions.size(); i++) {
            if (regions.get(i).equalsIgnoreCase(name)) {
                return i;
            }
        }
        return -1;
    }

    /** The regions to run when none are given: the usual three, unless the traffic names others. */
    public static List<String> toServe(Traffic traffic) {
        List<String> named = traffic.regions();
        return named.stream().allMatch(name -> indexOf(USUAL, name) >= 0)
                ? USUAL
                : named.stream().sorted().toList();
    }
}
