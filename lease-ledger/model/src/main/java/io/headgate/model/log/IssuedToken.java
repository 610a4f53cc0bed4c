package io.headgate.model.log;

import io.headgate.model.access.Identity;

/** What a token stands for, and who created it. */
public record IssuedToken(Identity identity, Author created) {}
