package io.headgate.policyfile;

import io.headgate.model.Spelling;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** A node of a document and its place. Scalars are read as written, so {@code 010} and {@code yes} stay text. */
public record Value(Node node, Place place) {

    static Value of(Node node, Place parent) {
        return new Value(node, parent.at(node.getStartMark()));
    }

    public boolean isNull() {
        return node.getTag().equals(Tag.NULL);
    }

    public boolean isMapping() {
        return node instanceof MappingNode;
    }

    boolean isList() {
        return node instanceof SequenceNode;
    }

    public String text() {
        if (isNull()) {
            throw place.error("has no value");
        }
        if (node instanceof ScalarNode scalar) {
            if (scalar.getValue().codePoints().anyMatch(point -> Character.getType(point) == Character.SURROGATE)) {
                throw place.error("has half of a surrogate pair, which is not text");
            }
            return scalar.getValue();
        }
        throw place.error("expected a single value, not " + (isList() ? "a list" : "a mapping"));
    }

    /** The text as read by a parser that throws IllegalArgumentException with the cause. */
    public <T> T as(Function<String, T> parser) {
        try {
            return parser.apply(text());
        } catch (IllegalArgumentException e) {
            throw place.error(String.valueOf(e.getMessage()));
        }
    }

    /** Which of these lower-case words it is, in any letter case. */
    String oneOf(List<String> words) {
        String word = as(Numbers::shortText).toLowerCase(Locale.ROOT);
        if (!words.contains(word)) {
            throw place.error("unknown value; " + Spelling.advice(word, words));
        }
        return word;
    }

    /** With the spellings of YAML 1.1, which many tools still write. */
    boolean flag() {
        return switch (as(Numbers::shortText).toLowerCase(Locale.ROOT)) {
            case "true", "yes", "y", "on" -> true;
            case "false", "no", "n", "off" -> false;
            default -> throw place.error("expected true or false");
        };
    }

    <E extends Enum<E>> E oneOf(Class<E> kind) {
        List<String> words =
                Stream.of(kind.getEnumConstants()).map(PolicyWriter::spelling).toList();
        return Enum.valueOf(kind, oneOf(words).toUpperCase(Locale.ROOT));
    }

    /** The fields of a mapping that may have only these. */
    Map<String, Value> parts(List<String> names, String example) {
        Map<String, Value> parts = fields(place.field() + ".", example);
        parts.forEach((name, part) -> {
            if (!names.contains(name)) {
                throw part.place().error("unknown field; " + Spelling.advice(name, names));
            }
        });
        return parts;
    }

    /** The items of a list. Anything else is a list of one. */
    public List<Value> items() {
        return node instanceof SequenceNode list
                ? list.getValue().stream().map(item -> of(item, place)).toList()
                : List.of(this);
    }

    List<String> texts() {
        return items().stream().map(Value::text).toList();
    }

    /** The fields of a mapping in the file's order, each placed at the line of its name. */
    public Map<String, Value> fields(String prefix, String example) {
        if (!(node instanceof MappingNode mapping)) {
            throw place.error("expected " + example);
        }
        Map<String, Value> fields = new LinkedHashMap<>();
        for (NodeTuple tuple : mapping.getValue()) {
            Value name = of(tuple.getKeyNode(), place);
            if (mapping.getFlowStyle() == FlowStyle.FLOW && hasNoValue(tuple)) {
                // In {user: ann, bob} YAML takes bob for a name, so the message must not repeat it.
                throw name.place.error("an entry inside { } is not 'name: value'; put a space after the colon,"
                        + " write several values as [a, b], and write numbers without commas");
            }
            Value value = new Value(tuple.getValueNode(), name.place.named(prefix + name.text()));
            Value earlier = fields.put(name.text(), value);
            if (earlier != null) {
                throw value.place.error("given twice; the first is on line " + earlier.place.line());
            }
        }
        return fields;
    }

    private static boolean hasNoValue(NodeTuple tuple) {
        return tuple.getValueNode() instanceof ScalarNode value
                && value.isPlain()
                && value.getValue().isEmpty();
    }
}
