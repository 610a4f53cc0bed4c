package io.headgate.model.log;

/** The parts of a large apply that were sent ahead of it, numbered from one. Each author has ids of their own. */
public record Upload(String id, int parts) {
    public static final Upload NONE = new Upload("", 0);
    public static final int MAX_PARTS = 1_000;
}
