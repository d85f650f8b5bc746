package strew.store.admin;

import java.time.Instant;
import java.util.List;

/// The prices that administrators have entered for the store's clouds.
public interface CloudPrices {
    /// `storage` is for a GiB and a month, `egress` for a GiB, and `put` and `get` for 1,000 requests.
    record Rates(double storage, double egress, double put, double get) {}

    /// One cloud's. The revision of a cloud that has none is "none".
    record Entered(String cloud, Rates rates, Instant time, String revision) {}

    /// By the cloud's name.
    List<Entered> list();

    Entered set(String cloud, Rates rates);

    void clear(String cloud);
}
