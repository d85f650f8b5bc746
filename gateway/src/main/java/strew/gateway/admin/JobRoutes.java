package strew.gateway.admin;

import static strew.gateway.admin.api.JobApi.CANCEL;
import static strew.gateway.admin.api.JobApi.CHANGES;
import static strew.gateway.admin.api.JobApi.JOB;
import static strew.gateway.admin.api.JobApi.JOBS;
import static strew.gateway.admin.api.JobApi.LOST;
import static strew.gateway.admin.api.JobApi.NOTES;

import java.io.IOException;
import java.util.List;
import strew.gateway.admin.api.JobRequest;
import strew.gateway.admin.api.JobStatus;
import strew.gateway.admin.api.Json;
import strew.gateway.admin.api.Page;
import strew.store.admin.JobLog;
import strew.store.admin.Revision;
import tools.jackson.databind.JsonNode;

/// Long jobs: starting, following and cancelling them.
final class JobRoutes {

    static final List<Route> ALL = List.of(
            Route.get(JOBS, JobRoutes::list),
            Route.change("job.start", "POST", JOBS, 202, JobRoutes::start)
                    .reading(JobRequest.class)
                    .conditional(),
            Route.get(JOB, call -> jobs(call).status(call.variable("job"))),
            Route.change("job.cancel", "POST", CANCEL, 202, JobRoutes::cancel),
            Route.get(LOST, call -> page(call, JobLog.LOST)),
            Route.get(CHANGES, call -> page(call, Job.CHANGES)),
            Route.get(NOTES, call -> page(call, Job.NOTES)));

    private JobRoutes() {}

    private static Page<JobStatus> list(AdminCall call) throws IOException {
        return Paging.within(call, jobs(call).log().list(), JobLog.Entry::id).map(jobs(call)::show);
    }

    private static JobStatus start(AdminCall call) throws IOException {
        JobRequest request = call.body(JobRequest.class);
        if (call.query().containsKey("revision")) {
            String bucket = request.goal().subject();
            Revision.check(call.admin().buckets().get(bucket).revision(), "Bucket " + bucket);
        }
        JobStatus job = jobs(call).start(request, call.actor(), call.audited().endLater());
        call.exchange().responseHeaders().set("Location", JOBS + "/" + job.id());
        return job;
    }

    private static JobStatus cancel(AdminCall call) {
        jobs(call).log().cancel(call.variable("job"));
        return jobs(call).status(call.variable("job"));
    }

    private static Page<JsonNode> page(AdminCall call, String list) {
        long from = Paging.number(Paging.after(call), 0);
        int limit = Paging.limit(call);
        List<String> items = jobs(call).log().items(call.variable("job"), list, from, limit + 1);
        return new Page<>(
                        items.subList(0, Math.min(limit, items.size())),
                        items.size() > limit ? String.valueOf(from + limit) : null)
                .map(Json.MAPPER::readTree);
    }

    private static JobRegistry jobs(AdminCall call) {
        return call.service().jobs();
    }
}
