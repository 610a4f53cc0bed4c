package io.headgate.policyfile;

import io.headgate.model.policy.InvalidPolicyException;
import java.util.Optional;
import java.util.function.Supplier;
import org.snakeyaml.engine.v2.exceptions.Mark;

/** What a message is about. The line is zero for the whole file, and the field is empty for none. */
public record Place(String file, int line, String field) {

    public static Place of(String file) {
        return new Place(file, 0, "");
    }

    Place at(Optional<Mark> mark) {
        return mark.map(found -> new Place(file, found.getLine() + 1, field)).orElse(this);
    }

    Place named(String otherField) {
        return new Place(file, line, otherField);
    }

    String where() {
        return file + (line == 0 ? "" : ":" + line);
    }

    String say(String cause) {
        return where() + ": " + (field.isEmpty() ? "" : field + ": ") + cause;
    }

    /** Builds a value of the model, and names this place if the model refuses it. */
    <T> T blame(Supplier<T> constructor) {
        try {
            return constructor.get();
        } catch (InvalidPolicyException e) {
            throw error(String.valueOf(e.getMessage()));
        }
    }

    public PolicyFileException error(String cause) {
        return new PolicyFileException(say(cause));
    }
}
