package strew.gateway.server;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.gateway.config.Configuration;
import strew.gateway.http.HttpServer;
import strew.store.config.DatabaseConfig;
import strew.store.runtime.OpenFiles;

/// How many connections each port may hold, from the file descriptors that the store does not need.
record ConnectionBudget(int s3, int admin) {
    private static final Logger log = LoggerFactory.getLogger(ConnectionBudget.class);
    /// For selectors, the spool, the caches, key servers, the webhook, and the few that each port accepts past its
    /// limit.
    private static final int SPARE = 128;
    /// Probes and leases do not count against a cloud's `max_requests`.
    private static final int URGENT_CALLS = 8;
    private static final int FEWEST = 8;

    static ConnectionBudget of(Configuration configuration) {
        DatabaseConfig database = configuration.database();
        long reserved = OpenFiles.inUse()
                + SPARE
                + (database == null ? OpenFiles.forCatalog() : database.connections())
                // A read from a directory may hold two, and so may a call whose connection is being replaced.
                + 2L * configuration.maxRequests()
                + (long) URGENT_CALLS * configuration.cloudNames().size();
        long limit = OpenFiles.limit();
        ConnectionBudget budget = sharing(limit - reserved);
        if (budget.s3() < HttpServer.MOST_CONNECTIONS) {
            log.warn(
                    "The limit of {} open files leaves room for {} S3 connections and {} admin connections, since the store"
                            + " may need {}. Raise it with `ulimit -n` or LimitNOFILE.",
                    limit,
                    budget.s3(),
                    budget.admin(),
                    reserved);
        }
        return budget;
    }

    /// Each port has its own share, so that many connections to one cannot block the other.
    private static ConnectionBudget sharing(long free) {
        int s3 = Math.clamp(free * 3 / 4, FEWEST, HttpServer.MOST_CONNECTIONS);
        return new ConnectionBudget(s3, Math.clamp(free - s3, FEWEST, HttpServer.MOST_CONNECTIONS));
    }
}
