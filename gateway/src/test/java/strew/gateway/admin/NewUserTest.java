package strew.gateway.admin;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import strew.gateway.s3.access.BucketAccess;
import strew.store.VersioningSettings;

/// A new user gets nothing by their name alone.
class NewUserTest extends AdminServer {
    @Test
    void aRemovedUsersNameIsRefused() throws Exception {
        call(201, "POST /v1/users", "{'name': 'leaver'}");
        call(200, "DELETE /v1/users/leaver", "");
        assertProblem(409, "conflict", "POST /v1/users", "{'name': 'leaver', 'tenant': 'elsewhere'}");
    }

    @Test
    void aTenantThatExistsOrThatAPolicyNamesIsJoinedOnlyOnRequest() throws Exception {
        call(201, "POST /v1/users", "{'name': 'analyst', 'tenant': 'accounts'}");
        String policy = """
                {"Statement": [
                  {"Effect": "Allow", "Principal": {"AWS": "arn:aws:iam::sales:root"}, "Action": "*", "Resource": "*"},
                  {"Effect": "Allow", "Principal": "*", "Action": "*", "Resource": "*",
                   "Condition": {"StringEquals": {"aws:PrincipalAccount": "legal"}}}]}""";
        String access = BucketAccess.PRIVATE.withPolicy(policy, "ledgers").store();
        store.buckets()
                .create(
                        "ledgers",
                        "root",
                        "root",
                        VersioningSettings.UNVERSIONED,
                        Map.of(BucketAccess.SETTING, access));
        for (String name : List.of("accounts", "sales", "legal")) {
            assertThat(assertProblem(409, "conflict", "POST /v1/users", "{'name': '%s'}".formatted(name))
                            .toString())
                    .contains("--tenant");
            call(201, "POST /v1/users", "{'name': '%1$s', 'tenant': '%1$s'}".formatted(name));
        }
    }
}
