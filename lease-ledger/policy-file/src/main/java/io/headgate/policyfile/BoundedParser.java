package io.headgate.policyfile;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.parser.Parser;

/**
 * Watches the events on their way to the library's composer, which recurses without a limit and counts aliases but not
 * what they expand to.
 */
final class BoundedParser implements Parser {
    static final int MAX_DEPTH = 32;
    static final String STRAY_ALIAS =
            "* starts an alias, but no such anchor ends before it; quote a value that starts with *";
    static final String STRAY_TAG = "! starts a YAML tag, and policies have none; quote a value that starts with !";

    private record Open(Optional<Anchor> anchor, long sizeBefore) {}

    private final Parser parser;
    private final Place file;
    private final Deque<Open> open = new ArrayDeque<>();
    private final Map<Anchor, Long> sizes = new HashMap<>();
    private long expandedSize;

    BoundedParser(Parser parser, Place file) {
        this.parser = parser;
        this.file = file;
    }

    @Override
    public Event next() {
        Event event = parser.next();
        if (event instanceof DocumentStartEvent) {
            sizes.clear();
        } else if (event instanceof ScalarEvent scalar) {
            refuseCustomTag(event, scalar.getTag());
            long size = Math.max(1, scalar.getValue().length());
            expandedSize += size;
            scalar.getAnchor().ifPresent(anchor -> sizes.put(anchor, size));
        } else if (event instanceof CollectionStartEvent start) {
            refuseCustomTag(event, start.getTag());
            // An anchor has no size until it ends, which also refuses a collection that contains itself.
            start.getAnchor().ifPresent(sizes::remove);
            open.push(new Open(start.getAnchor(), expandedSize++));
        } else if (event instanceof CollectionEndEvent) {
            Open ended = open.pop();
            ended.anchor().ifPresent(anchor -> sizes.put(anchor, expandedSize - ended.sizeBefore()));
        } else if (event instanceof AliasEvent alias) {
            Long size = sizes.get(alias.getAlias());
            if (size == null) {
                throw error(event, STRAY_ALIAS);
            }
            expandedSize += size;
        }
        if (open.size() > MAX_DEPTH) {
            throw error(event, "nested more than " + MAX_DEPTH + " levels deep");
        }
        if (expandedSize > PolicyFile.MAX_BYTES) {
            throw error(event, "with its aliases written out, the file is " + Documents.TOO_LARGE);
        }
        return event;
    }

    @Override
    public boolean hasNext() {
        return parser.hasNext();
    }

    @Override
    public boolean checkEvent(Event.ID id) {
        return parser.checkEvent(id);
    }

    @Override
    public Event peekEvent() {
        return parser.peekEvent();
    }

    // Dropping the tag would read "! free" as "free", and "!secret name" as the key "name".
    private void refuseCustomTag(Event event, Optional<String> tag) {
        if (tag.isPresent() && !tag.get().startsWith(Tag.PREFIX)) {
            throw error(event, STRAY_TAG);
        }
    }

    private PolicyFileException error(Event event, String cause) {
        return file.at(event.getStartMark()).error(cause);
    }
}
