package strew.cloud.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.cloud.CloudException.Kind.REFUSED;
import static strew.cloud.Finding.Level.PROBLEM;

import org.junit.jupiter.api.Test;
import strew.cloud.Cloud;
import strew.cloud.CloudLimits;
import strew.cloud.CloudSpec;
import strew.testbed.Backend;

class SeaweedFsTest extends S3LockContract {
    SeaweedFsTest() {
        super(Backend.SEAWEEDFS);
    }

    @Test
    void theDocumentedActionsAreEnoughAndOpenNoOtherBucket() throws Exception {
        server.createBucket("other");
        assertThat(CloudCheck.run(asScopedIdentity(BUCKET))).noneMatch(finding -> finding.level() == PROBLEM);
        try (Cloud other = Clouds.open(asScopedIdentity("other"), CloudLimits.DEFAULT)) {
            assertFails(REFUSED, () -> other.list("", null));
            assertFails(REFUSED, () -> other.getWhole("store", 1));
        }
    }

    private CloudSpec asScopedIdentity(String bucket) {
        return new CloudSpec.S3(
                bucket, prefix, server.endpoint(), Backend.REGION, Backend.SEAWEED_SHARES_KEY, Backend.SECRET_KEY);
    }

    @Override
    protected boolean ordersFoldersByFullName() {
        return false;
    }
}
