package io.headgate.cli.simulation;

import io.headgate.cli.output.Text;
import java.util.Locale;
import java.util.stream.Stream;

/** Markup under construction. Every value that is put into a template is escaped. */
final class Html {
    private final StringBuilder markup = new StringBuilder();

    Html add(String template, Object... values) {
        Object[] safe = Stream.of(values)
                .map(value -> value instanceof Number ? value : escaped(value.toString()))
                .toArray();
        markup.append(values.length == 0 ? template : String.format(Locale.ROOT, template, safe));
        return this;
    }

    @Override
    public String toString() {
        return markup.toString();
    }

    private static String escaped(String text) {
        return Text.printable(text)
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replace("'", "&#39;");
    }
}
