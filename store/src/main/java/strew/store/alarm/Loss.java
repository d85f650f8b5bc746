package strew.store.alarm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// What has become of the versions that a bucket held at a time. Those that came and went later are no part of it,
/// so neither temporary files nor an attacker's padding change its shares.
///
/// @param overwritten a part of `lost`, which is a part of `held`
/// @param left all that the bucket holds afterwards, new versions included
record Loss(long time, Amount held, Amount lost, Amount overwritten, Amount left) {
    /// A loss, and the part of it that concerns the versions which arrived since the one before.
    record Sample(Loss all, Loss recent) {}

    /// Reads the bucket once, for any number of times in ascending order.
    static List<Sample> since(Stays stays, long[] times) {
        // A stay spans a run of the times. So it is added at the first, and taken away after the last.
        Loss none = new Loss(0, Amount.NONE, Amount.NONE, Amount.NONE, Amount.NONE);
        Loss[] entering = new Loss[times.length + 1];
        Arrays.fill(entering, none);
        Loss[] leaving = entering.clone();
        Amount[] left = {Amount.NONE};
        stays.forEach(stay -> {
            Amount amount = Amount.of(stay);
            int first = firstAfter(times, stay.arrived());
            int end = firstAfter(times, stay.left());
            if (first < end) {
                Loss part = new Loss(
                        0,
                        amount,
                        stay.lost() ? amount : Amount.NONE,
                        stay.end() == Stays.End.OVERWRITTEN ? amount : Amount.NONE,
                        Amount.NONE);
                entering[first] = entering[first].plus(part);
                leaving[end] = leaving[end].plus(part);
            }
            left[0] = stay.removal() == null ? left[0].plus(amount) : left[0];
        });
        List<Sample> samples = new ArrayList<>();
        Loss sum = none;
        for (int i = 0; i < times.length; i++) {
            sum = sum.plus(entering[i]).minus(leaving[i]);
            samples.add(new Sample(new Loss(times[i], sum.held, sum.lost, sum.overwritten, left[0]), entering[i]));
        }
        return samples;
    }

    private static int firstAfter(long[] times, long time) {
        int found = Arrays.binarySearch(times, time);
        return found >= 0 ? found + 1 : -found - 1;
    }

    /// The part of this loss that had happened by the next sample's time.
    Loss until(Sample next) {
        Loss between = minus(next.all()).plus(next.recent());
        return new Loss(time, held, between.lost, between.overwritten, next.all().held);
    }

    private Loss plus(Loss other) {
        return new Loss(time, held.plus(other.held), lost.plus(other.lost), overwritten.plus(other.overwritten), left);
    }

    private Loss minus(Loss other) {
        return new Loss(
                time, held.minus(other.held), lost.minus(other.lost), overwritten.minus(other.overwritten), left);
    }
}
