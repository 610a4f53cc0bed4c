package io.headgate.coordinator.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.protocol.PeerReport;
import io.headgate.protocol.PeerReport.Stage;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What c1 does with a blank folder. */
class AdmissionTest {
    private static final List<String> THREE = List.of("c1", "c2", "c3");
    private static final long GRACE = 10;

    private Admission admission = new Admission("c1", THREE, true, Duration.ofNanos(GRACE));

    @Test
    void itFoundsAtOnceWhenEveryMemberIsBlank() {
        assertThat(judge(0, blank("c2"), blank("c3"))).isEqualTo(new Admission.Found(List.of()));
    }

    @Test
    void aBlankMajorityWaitsForTheRestAndAMinorityWaitsForEver() {
        assertWaits(judge(100 * GRACE), "no answer from c2, c3");
        assertWaits(judge(101 * GRACE, blank("c2")), "no answer from c3");
        assertWaits(judge(102 * GRACE - 1, blank("c2")), "no answer from c3");
        assertThat(judge(102 * GRACE, blank("c2"))).isEqualTo(new Admission.Found(List.of("c3")));
    }

    @Test
    void aBlankMajorityNeverFoundsOnceItHasSeenALedger() {
        assertWaits(judge(0, blank("c2"), report("c3", Stage.VOTING, false, 4, THREE)), "restore a backup");
        assertWaits(judge(GRACE, blank("c2")), "restore a backup");
        assertWaits(judge(100 * GRACE, blank("c2")), "restore a backup");
        assertThat(admission.stage()).isEqualTo(Stage.WAITING);
    }

    @Test
    void peersThatWouldFoundAnotherClusterOrNoneAreNamed() {
        assertWaits(
                judge(0, blank("c2"), report("c3", Stage.FOUNDING, false, 0, List.of("c1", "c3"))),
                "the --peers of c3 names other members: c1, c3");
        assertWaits(judge(100 * GRACE, blank("c2"), report("c3", Stage.WAITING, false, 0, THREE)), "c3 will not found");
    }

    @Test
    void aJoinerNeverFounds() {
        admission = new Admission("c1", THREE, false, Duration.ZERO);

        assertWaits(judge(0, blank("c2"), blank("c3")), "has a leader");
        assertThat(judge(0, report("c2", Stage.VOTING, true, 4, List.of("c2")))).isEqualTo(new Admission.Join());
    }

    @Test
    void aWipedMemberBelievesOnlyALeaderThatEnoughOthersHaveNotLeftBehind() {
        PeerReport leader = report("c2", Stage.VOTING, true, 4, THREE);

        assertWaits(judge(0, leader), "must hear from 2 voting members, and hears from 1");
        assertWaits(judge(0, leader, report("c3", Stage.CATCHING_UP, false, 4, THREE)), "hears from 1");
        assertWaits(judge(0, leader, report("c3", Stage.VOTING, false, 5, THREE)), "has a leader");
        assertThat(judge(0, leader, report("c3", Stage.VOTING, false, 4, THREE)))
                .isEqualTo(new Admission.CatchUp(leader));
    }

    private Admission.Verdict judge(long nowNanos, PeerReport... reports) {
        return admission.judge(
                Stream.of(reports).collect(Collectors.toMap(PeerReport::id, report -> report)), nowNanos);
    }

    private static void assertWaits(Admission.Verdict verdict, String words) {
        assertThat(verdict)
                .isInstanceOfSatisfying(
                        Admission.Wait.class, wait -> assertThat(wait.reason()).contains(words));
    }

    private static PeerReport blank(String id) {
        return report(id, Stage.FOUNDING, false, 0, THREE);
    }

    private static PeerReport report(String id, Stage stage, boolean leads, long epoch, List<String> members) {
        return new PeerReport(
                id,
                "",
                stage,
                leads,
                epoch,
                9,
                members.stream().map(member -> new PeerReport.Peer(member, "")).toList(),
                PeerReport.Digest.NONE);
    }
}
