package io.headgate.protocol;

import static io.headgate.protocol.Mappings.each;

import io.headgate.model.stream.LeaderMessage;
import io.headgate.model.stream.Outlook;
import io.headgate.model.stream.Recall;
import io.headgate.protocol.wire.LeasesWire;

/** What the leader sends. */
final class LeaderMessageMapping {
    private LeaderMessageMapping() {}

    static LeasesWire.LeaderMessage toWire(LeaderMessage message) {
        LeasesWire.LeaderMessage.Builder wire = LeasesWire.LeaderMessage.newBuilder()
                .setIncarnation(message.incarnation())
                .setEpoch(message.epoch())
                .setNonce(message.nonce());
        if (message instanceof LeaderMessage.Update update) {
            wire.setUpdate(LeasesWire.Update.newBuilder()
                    .setHolderId(update.holderId())
                    .setFirstSequence(update.firstSequence())
                    .addAllEvents(each(update.events(), EventMapping::toWire))
                    .addAllRecalls(each(update.recalls(), LeaderMessageMapping::recallToWire))
                    .addAllOutlooks(each(update.outlooks(), LeaderMessageMapping::outlookToWire))
                    .setCalendarNanos(update.calendarNanos())
                    .setSettled(update.settled()));
        } else if (message instanceof LeaderMessage.Advance advance) {
            wire.getAdvanceBuilder()
                    .setAfterSequence(advance.afterSequence())
                    .addAllAnswers(each(advance.answers(), EventMapping::toWire));
        } else if (message instanceof LeaderMessage.Dismissal dismissal) {
            wire.setDismissal(LeasesWire.Dismissal.newBuilder().setReason(dismissal.reason()));
        } else {
            throw Mappings.unmapped(message);
        }
        return wire.build();
    }

    static LeaderMessage fromWire(LeasesWire.LeaderMessage message) {
        return switch (message.getKindCase()) {
            case UPDATE -> {
                LeasesWire.Update update = message.getUpdate();
                yield new LeaderMessage.Update(
                        message.getIncarnation(),
                        message.getEpoch(),
                        message.getNonce(),
                        update.getHolderId(),
                        update.getFirstSequence(),
                        each(update.getEventsList(), EventMapping::fromWire),
                        each(update.getRecallsList(), LeaderMessageMapping::recallFromWire),
                        each(update.getOutlooksList(), LeaderMessageMapping::outlookFromWire),
                        update.getCalendarNanos(),
                        update.getSettled());
            }
            case ADVANCE ->
                new LeaderMessage.Advance(
                        message.getIncarnation(),
                        message.getEpoch(),
                        message.getNonce(),
                        message.getAdvance().getAfterSequence(),
                        each(message.getAdvance().getAnswersList(), EventMapping::fromWire));
            case DISMISSAL ->
                new LeaderMessage.Dismissal(
                        message.getIncarnation(),
                        message.getEpoch(),
                        message.getNonce(),
                        message.getDismissal().getReason());
            case KIND_NOT_SET -> throw Mappings.unknownKind("message");
        };
    }

    private static LeasesWire.Recall recallToWire(Recall recall) {
        return LeasesWire.Recall.newBuilder()
                .setAccount(ValueMapping.toWire(recall.account()))
                .setKeep(ValueMapping.toWire(recall.keep()))
                .build();
    }

    private static Recall recallFromWire(LeasesWire.Recall recall) {
        return new Recall(ValueMapping.fromWire(recall.getAccount()), ValueMapping.fromWire(recall.getKeep()));
    }

    private static LeasesWire.Outlook outlookToWire(Outlook outlook) {
        return LeasesWire.Outlook.newBuilder()
                .setAccount(ValueMapping.toWire(outlook.account()))
                .setSpare(ValueMapping.toWire(outlook.spare()))
                .setElsewhere(ValueMapping.toWire(outlook.elsewhere()))
                .setComeback(ValueMapping.toWire(outlook.comeback()))
                .setKnowsOfWaiters(outlook.knowsOfWaiters())
                .setValidForNanos(outlook.validForNanos())
                .build();
    }

    private static Outlook outlookFromWire(LeasesWire.Outlook outlook) {
        return new Outlook(
                ValueMapping.fromWire(outlook.getAccount()),
                ValueMapping.fromWire(outlook.getSpare()),
                ValueMapping.fromWire(outlook.getElsewhere()),
                ValueMapping.fromWire(outlook.getComeback()),
                outlook.getKnowsOfWaiters(),
                outlook.getValidForNanos());
    }
}
