package io.headgate.chaos.history;

import io.headgate.simulator.check.Admission;
import io.headgate.simulator.check.IdealBucket;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Finished calls, in the order of their answers. */
public record History(List<Call> calls) {
    public History {
        calls = calls.stream()
                .sorted(Comparator.comparingLong(Call::receivedNanos))
                .toList();
    }

    public History where(Predicate<Call> test) {
        return new History(calls.stream().filter(test).toList());
    }

    public History in(String... regions) {
        List<String> wanted = List.of(regions);
        return where(call -> wanted.contains(call.region()));
    }

    public History under(String... policyIds) {
        List<String> wanted = List.of(policyIds);
        return where(call -> wanted.contains(call.ask().policyId()));
    }

    public History sentAfter(long nanos) {
        return where(call -> call.sentNanos() > nanos);
    }

    public History answeredIn(long startNanos, Duration window) {
        return where(
                call -> call.receivedNanos() >= startNanos && call.receivedNanos() < startNanos + window.toNanos());
    }

    public Map<String, History> byKey() {
        return calls.stream()
                .collect(Collectors.groupingBy(
                        call -> call.ask().key(), Collectors.collectingAndThen(Collectors.toList(), History::new)));
    }

    /** All that the ceiling checker gets to see. */
    public List<Admission> admissions() {
        return calls.stream()
                .filter(Call::admitted)
                .map(call -> new Admission(
                        call.sentNanos(), call.receivedNanos(), call.ask().cost()))
                .toList();
    }

    public long admittedCost() {
        return admissions().stream().mapToLong(Admission::cost).sum();
    }

    /** What the bucket admits of one key's requests, if it gets each at the moment it was really sent. */
    public long costAdmittedBy(IdealBucket ideal) {
        long cost = 0;
        for (Call call :
                calls.stream().sorted(Comparator.comparingLong(Call::sentNanos)).toList()) {
            cost += ideal.admit(call.sentNanos(), call.ask().cost())
                    ? call.ask().cost()
                    : 0;
        }
        return cost;
    }

    /** The first admission that starts a window in which at least {@code cost} was admitted. */
    public OptionalLong firstWindowAdmitting(double cost, Duration window) {
        List<Admission> admissions = admissions();
        int first = 0;
        long inWindow = 0;
        for (Admission last : admissions) {
            inWindow += last.cost();
            while (last.latestNanos() - admissions.get(first).latestNanos() >= window.toNanos()) {
                inWindow -= admissions.get(first++).cost();
            }
            if (inWindow >= cost) {
                return OptionalLong.of(admissions.get(first).latestNanos());
            }
        }
        return OptionalLong.empty();
    }
}
