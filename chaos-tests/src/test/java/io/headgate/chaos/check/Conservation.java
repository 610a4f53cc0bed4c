package io.headgate.chaos.check;

import static io.headgate.chaos.history.Observation.Kind.LEDGER;
import static io.headgate.chaos.history.Observation.Kind.VERIFY;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headgate.chaos.history.Evidence;
import io.headgate.chaos.history.Observation;
import java.util.List;

/** In every account that was read, the leases and the pool fit the limit; and the ledger's own audit finds nothing. */
final class Conservation implements Checker {
    @Override
    public Finding check(Evidence evidence) {
        int leases = 0;
        for (Observation read : evidence.succeeded(LEDGER)) {
            for (JsonNode account : read.body().required("accounts")) {
                if (exceedsLimit(account, "rate_per_second")
                        || exceedsLimit(account, "burst")
                        || poolOverflows(account)) {
                    return Finding.violated("%s showed %s", read.coordinator(), account);
                }
                leases += account.required("leases").size();
            }
        }
        List<Observation> audits = evidence.succeeded(VERIFY);
        for (Observation audit : audits) {
            if (!audit.body().required("violations").isEmpty()) {
                return Finding.violated("%s", audit);
            }
        }
        return leases == 0 || audits.isEmpty()
                ? Finding.unknown("no lease was read, or no audit finished")
                : Finding.holds("%d leases added up; %d audits of the whole ledger", leases, audits.size());
    }

    /** A lease that is granted twice, and an audit that complains. */
    @Override
    public List<Evidence> plant(Evidence passed) {
        ObjectNode account = passed.succeeded(LEDGER).stream()
                .flatMap(read -> read.body().required("accounts").valueStream())
                .filter(each ->
                        !each.hasNonNull("usage") && each.at("/leases/0/burst").asDouble() > 0)
                .findFirst()
                .orElseThrow()
                .deepCopy();
        account.withArrayProperty("leases").add(account.at("/leases/0"));
        return List.of(
                Observations.withLater(
                        passed,
                        LEDGER,
                        body -> body.withArrayProperty("accounts").add(account)),
                Observations.withLater(
                        passed,
                        VERIFY,
                        body -> body.withArrayProperty("violations").add("planted")));
    }

    /** The API rounds the parts so that they add up exactly as doubles. */
    private static boolean exceedsLimit(JsonNode account, String amount) {
        double sum = account.required("pool").required(amount).asDouble();
        for (JsonNode lease : account.required("leases")) {
            sum += lease.required(amount).asDouble();
        }
        return sum > account.required("limit").required(amount).asDouble();
    }

    private static boolean poolOverflows(JsonNode account) {
        return account.requiredAt("/pool/tokens").asDouble()
                > account.requiredAt("/pool/burst").asDouble();
    }
}
