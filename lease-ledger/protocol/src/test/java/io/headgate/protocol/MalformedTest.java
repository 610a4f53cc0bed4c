package io.headgate.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.StatusRuntimeException;
import io.headgate.model.log.Entry;
import io.headgate.model.log.Row;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.LeaderMessage;
import io.headgate.protocol.wire.AdminWire;
import java.io.ByteArrayInputStream;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MalformedTest {
    @Test
    void aMessageOfNoKnownKindIsRefused() {
        assertThatThrownBy(() -> LeaseService.HOLD_RPC.request().decode(new byte[0]))
                .isInstanceOf(MalformedException.class)
                .hasMessage("malformed agent message: the message is of no kind that this release knows");
    }

    @Test
    void anInvalidPolicyNamesItsField() {
        AdminWire.Apply.Builder policies = AdminWire.Apply.newBuilder();
        policies.addDraftsBuilder()
                .setVersioned(PolicyMapping.toWire(
                        new Samples(1).everyVariant(PolicyVersion.class).get(0)))
                .getVersionedBuilder()
                .getPolicyBuilder()
                .setBurstTokens(0);

        assertThatThrownBy(() -> AdminService.APPLY_POLICIES
                        .request()
                        .decode(policies.build().toByteArray()))
                .hasMessageStartingWith("malformed policy: burst_capacity: must be from 1");
    }

    @Test
    void theStreamsMarshallerFailsTheCall() {
        assertThatThrownBy(() -> LeaseService.HOLD.parseResponse(new ByteArrayInputStream(new byte[] {-1})))
                .isInstanceOf(StatusRuntimeException.class)
                .hasMessageStartingWith("INTERNAL: malformed leader message");
    }

    @Test
    void damagedBytesDecodeOrAreRefusedAndNothingElse() {
        damage(LeaseService.HOLD_RPC.request(), AgentMessage.class);
        damage(LeaseService.HOLD_RPC.reply(), LeaderMessage.class);
        damage(AdminService.GET_POLICY.reply(), PolicyVersion.class);
        damage(AdminService.CLUSTER_STATUS.reply(), ClusterStatus.class);
        damage(StoredFormat.ENTRY, Entry.class);
        damage(StoredFormat.ROW, Row.class);
    }

    private static <T> void damage(Codec<T> codec, Class<T> type) {
        int refused = 0;
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            for (T value : new Samples(seed).everyVariant(type)) {
                byte[] bytes = codec.encode(value);
                bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
                try {
                    codec.decode(bytes);
                } catch (MalformedException e) {
                    refused++;
                } catch (RuntimeException e) {
                    throw new AssertionError("seed " + seed, e);
                }
            }
        }
        assertThat(refused).isPositive();
    }
}
