package io.headgate.serving;

/** Answers the requests of one route. It runs on an event loop, so it must not block. */
@FunctionalInterface
public interface Responder {
    Answer respond(Call call);
}
