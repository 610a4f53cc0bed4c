package io.headgate.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.AccountId;
import io.headgate.model.Units;
import io.headgate.model.access.Identity;
import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.Block;
import io.headgate.model.log.Entry;
import io.headgate.model.log.IssuedToken;
import io.headgate.model.log.Move;
import io.headgate.model.log.Pending;
import io.headgate.model.log.Row;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.Comeback;
import io.headgate.model.stream.Demand;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.Heartbeat;
import io.headgate.model.stream.LeaderMessage;
import io.headgate.model.stream.LeaseReturn;
import io.headgate.model.stream.ReturnTotals;
import io.headgate.model.stream.ShadowTally;
import io.headgate.model.view.ApplyReport;
import io.headgate.model.view.AuditQuery;
import io.headgate.model.view.LedgerView;
import io.headgate.model.view.Page;
import io.headgate.model.view.PolicyHistory;
import io.headgate.model.view.PolicyStatus;
import io.headgate.model.view.Verification;
import io.headgate.protocol.ClusterCalls.BackupHead;
import io.headgate.protocol.ClusterCalls.Comparison;
import io.headgate.protocol.ClusterCalls.Membership;
import io.headgate.protocol.ClusterCalls.NewMember;
import io.headgate.protocol.ClusterCalls.Transfer;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class RoundTripTest {
    private static final int SEEDS = 50;

    @Test
    void everyStreamMessageSurvives() {
        survives(LeaseService.HOLD_RPC.request(), AgentMessage.class, Function.identity());
        survives(LeaseService.HOLD_RPC.reply(), LeaderMessage.class, Function.identity());
    }

    @Test
    void everyMoveSurvives() {
        survives(StoredFormat.ENTRY, Move.class, move -> new Entry(3, 4, 5, List.of(move)));
        survives(StoredFormat.ENTRY, Entry.class, Function.identity());
    }

    @Test
    void everyRowAndEventSurvives() {
        survives(StoredFormat.ROW, Row.class, Function.identity());
        survives(StoredFormat.ROW, Event.class, event -> new Row.EventRow(1, 2, event));
    }

    @Test
    void everyAdminMessageSurvives() {
        survives(AdminService.APPLY_POLICIES.request(), AdminRequests.Apply.class, Function.identity());
        survives(AdminService.APPLY_POLICIES.reply(), ApplyReport.class, Function.identity());
        survives(AdminService.STAGE_POLICIES.request(), AdminRequests.Stage.class, Function.identity());
        survives(AdminService.LIST_POLICIES.request(), AdminRequests.Listing.class, Function.identity());
        survives(AdminService.DELETE_POLICY.request(), AdminRequests.Target.class, Function.identity());
        survives(AdminService.ROLL_BACK.request(), AdminRequests.Rollback.class, Function.identity());
        survives(AdminService.GET_HISTORY.reply(), PolicyHistory.class, Function.identity());
        survives(AdminService.GET_POLICY_STATUS.reply(), PolicyStatus.class, Function.identity());
        survives(AdminService.GET_SHADOW_TALLY.reply(), ShadowTally.class, Function.identity());
        survives(AdminService.READ_AUDIT.request(), AuditQuery.class, Function.identity());
        survives(AdminService.ADD_BLOCK.request(), AdminRequests.NewBlock.class, Function.identity());
        survives(AdminService.ADD_BLOCK.reply(), Block.class, Function.identity());
        survives(AdminService.CREATE_TOKEN.request(), AdminRequests.NewToken.class, Function.identity());
        survives(AdminService.GET_IDENTITY.reply(), Identity.class, Function.identity());
        survives(AdminService.LIST_POLICIES.reply(), PolicyVersion.class, item -> new Page<>(List.of(item), "next"));
        survives(AdminService.LIST_PENDING.reply(), Pending.class, item -> new Page<>(List.of(item), "next"));
        survives(AdminService.READ_AUDIT.reply(), AuditRecord.class, item -> new Page<>(List.of(item), "next"));
        survives(AdminService.LIST_BLOCKS.reply(), Block.class, item -> new Page<>(List.of(item), "next"));
        survives(AdminService.LIST_TOKENS.reply(), IssuedToken.class, item -> new Page<>(List.of(item), "next"));
        survives(AdminService.GET_POLICY.request(), String.class, Function.identity());
        survives(AdminService.GET_POLICY.reply(), PolicyVersion.class, Function.identity());
        survives(AdminService.SHOW_LEDGER.request(), LedgerQuery.class, Function.identity());
        survives(AdminService.SHOW_LEDGER.reply(), LedgerView.class, Function.identity());
        survives(AdminService.VERIFY_LEDGER.reply(), Verification.class, Function.identity());
        survives(AdminService.CLUSTER_STATUS.reply(), ClusterStatus.class, Function.identity());
        survives(AdminService.ADD_MEMBER.request(), NewMember.class, Function.identity());
        survives(AdminService.ADD_MEMBER.reply(), Membership.class, Function.identity());
        survives(AdminService.TRANSFER_LEADER.request(), Transfer.class, Function.identity());
        survives(AdminService.COMPARE_REPLICAS.reply(), Comparison.class, Function.identity());
        survives(AdminService.BEGIN_BACKUP.reply(), BackupHead.class, Function.identity());
        survives(PeerReport.RPC.reply(), PeerReport.class, Function.identity());
    }

    @Test
    void theFullestReportIsUnderTheCap() {
        AccountId account = new AccountId("p".repeat(128), -1);
        long most = Units.MAX_BURST_MICROS;
        Demand demand = new Demand(
                account,
                "東".repeat(Demand.MAX_LABEL_CHARS),
                most,
                most,
                most,
                most,
                most,
                most,
                Comeback.allIn(most),
                Demand.Pressure.SATURATED,
                most);
        LeaseReturn returned = new LeaseReturn(account, -1, -1, new ReturnTotals(-1, -1, -1, -1, -1));
        AgentMessage report = new AgentMessage.Report(
                -1,
                -1,
                new Heartbeat(-1, -1),
                Collections.nCopies(AgentMessage.MAX_REPORT_ITEMS, returned),
                Collections.nCopies(AgentMessage.MAX_REPORT_ITEMS, demand),
                true);

        assertThat(LeaseService.HOLD_RPC.request().encode(report).length).isLessThan(LeaseService.MAX_REQUEST_BYTES);
    }

    private static <V, T> void survives(Codec<T> codec, Class<V> type, Function<V, T> wrap) {
        for (int seed = 0; seed < SEEDS; seed++) {
            for (V variant : new Samples(seed).everyVariant(type)) {
                T value = wrap.apply(variant);
                assertThat(codec.decode(codec.encode(value)))
                        .as("seed %d", seed)
                        .isEqualTo(value);
            }
        }
    }
}
