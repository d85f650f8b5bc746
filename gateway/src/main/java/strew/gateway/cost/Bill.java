package strew.gateway.cost;

import java.util.List;

/// One way of storing the data, for a month.
public record Bill(List<Line> clouds, double servers, double total) {
    /// One cloud's costs, and the name of the price applied.
    public record Line(
            String cloud,
            String price,
            long storedBytes,
            double storage,
            double requests,
            double egress,
            double total) {}

    static Bill of(List<Line> clouds, double servers) {
        return new Bill(
                clouds,
                servers,
                servers + clouds.stream().mapToDouble(Line::total).sum());
    }
}
