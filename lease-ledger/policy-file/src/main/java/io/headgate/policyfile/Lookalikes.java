package io.headgate.policyfile;

import io.headgate.model.Spelling;
import io.headgate.model.policy.Attributes;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Any name is a valid attribute, so a policy on "tennant" or "client_ip" would silently limit nothing. */
public final class Lookalikes {
    private static final List<String> BUILT_IN_NAMES = List.of(
            Attributes.TENANT,
            Attributes.CREDENTIAL,
            Attributes.USER,
            Attributes.IP,
            Attributes.ROUTE,
            Attributes.GLOBAL);

    /** As custom attributes, these would also not be digested. */
    private static final Map<String, String> OTHER_NAMES = Map.of(
            "apikey",
            Attributes.CREDENTIAL,
            "clientip",
            Attributes.IP,
            "ipaddress",
            Attributes.IP,
            "remoteaddr",
            Attributes.IP,
            "remoteaddress",
            Attributes.IP,
            "username",
            Attributes.USER);

    private Lookalikes() {}

    /** The built-in attribute that a custom one was probably meant to be. */
    public static Optional<String> builtInLike(String name) {
        if (Attributes.isReserved(name)) {
            return Optional.empty();
        }
        // An input method for Chinese or Japanese may type Latin letters in their full-width forms.
        String plain = Normalizer.normalize(name, Normalizer.Form.NFKC);
        return Spelling.nearest(plain, BUILT_IN_NAMES)
                .or(() -> Optional.ofNullable(
                        OTHER_NAMES.get(plain.toLowerCase(Locale.ROOT).replaceAll("[-_]", ""))));
    }
}
