package io.headgate.policyfile;

import java.util.Optional;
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

    String say(String cause) {
        return file + (line == 0 ? "" : ":" + line) + ": " + (field.isEmpty() ? "" : field + ": ") + cause;
    }

    public PolicyFileException error(String cause) {
        return new PolicyFileException(say(cause));
    }
}
