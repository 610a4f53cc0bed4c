package io.headgate.chaos.check;

import io.headgate.chaos.history.Evidence;
import java.util.List;

/** One property of a run. */
public interface Checker {
    static List<Checker> all() {
        return List.of(
                new Ceiling(), new Conservation(), new Epochs(), new PolicyChanges(), new Replicas(), new Recovery());
    }

    Finding check(Evidence evidence);

    /** Evidence that passed, changed as little as can be so that it breaks the property: in each way that it can. */
    List<Evidence> plant(Evidence passed);

    default String name() {
        return getClass().getSimpleName();
    }
}
