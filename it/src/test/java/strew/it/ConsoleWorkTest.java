package strew.it;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.it.harness.Gateway.BUCKET;

import com.microsoft.playwright.Download;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.FormData;
import com.microsoft.playwright.options.RequestOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.sync.RequestBody;
import strew.it.harness.ConsoleTab;

/// An operator's daily work in the console: access, files, history, machines and tokens.
class ConsoleWorkTest extends ConsoleCase {
    @BeforeAll
    void start() throws Exception {
        gateway = layout.fourFolders(3).serveNewStore();
        call(201, "POST", "/v1/users", "{'name': 'ann'}");
        call(201, "POST", "/v1/users", "{'name': 'bob'}");
    }

    @BeforeEach
    void enter() {
        signIn();
    }

    @Test
    void theS3PolicyAndAclsCountInWhoIsAdmitted() throws Exception {
        call(201, "POST", "/v1/buckets", "{'name': 'shared'}");
        call(200, "PUT", "/v1/buckets/shared/policy", "{'read': 'user:ann or user:bob'}");
        gateway.s3().putObject(put -> put.bucket("shared").key("k").acl("public-read"), RequestBody.empty());
        gateway.s3().putBucketPolicy(put -> put.bucket("shared").policy("""
                {"Statement": [
                  {"Effect": "Allow", "Principal": {"AWS": "arn:aws:iam::ann:user/ann"}, "Action": "s3:*",
                   "Resource": ["arn:aws:s3:::shared", "arn:aws:s3:::shared/*"]},
                  {"Effect": "Deny", "Principal": {"AWS": "arn:aws:iam::bob:user/bob"}, "Action": "s3:*",
                   "Resource": ["arn:aws:s3:::shared", "arn:aws:s3:::shared/*"]}]}"""));
        tab.go("Buckets");
        assertThat(tab.row("shared")).containsText("Public");
        tab.link("shared").click();
        assertThat(tab.rows()).hasText(new String[] {
            "Anyone, unsignedSomeNoNoObjects' ACLs", "annYesYesYesFormula, S3 policy", "bobNoNoNoLimited by a Deny"
        });

        tab.field("Who may read").fill("");
        tab.button("Save policy").click();
        assertThat(tab.page().getByRole(AriaRole.STATUS)).containsText("still admits ann");

        gateway.s3().deleteBucketPolicy(delete -> delete.bucket("shared"));
        gateway.s3().putBucketAcl(put -> put.bucket("shared").grantWriteACP("id=bob"));
        tab.page().reload();
        assertThat(tab.row("bob")).hasText("bobSomeSomeNoBucket's ACL, Objects' ACLs");

        gateway.s3().putObjectAcl(put -> put.bucket("shared").key("k").acl("private"));
        tab.go("Buckets");
        assertThat(tab.row("shared")).hasText(Pattern.compile("^sharedroot.*"));
        gateway.s3().putBucketAcl(put -> put.bucket("shared").acl("public-read"));
        tab.go("Users");
        tab.go("Buckets");
        assertThat(tab.row("shared")).containsText("Public");
    }

    @Test
    void aStaleTabUndoesNoRevocationAndTouchesNothingThatHasChanged() throws Exception {
        call(201, "POST", "/v1/buckets", "{'name': 'books'}");
        call(200, "PUT", "/v1/buckets/books/policy", "{'read': 'user:ann'}");
        tab.go("Buckets", "books");
        tab.field("Who may write").fill("user:bob");
        try (var other = new ConsoleTab(browser, gateway.adminUrl())) {
            other.enter(gateway.adminToken());
            other.go("Buckets", "books");
            other.field("Who may read").fill("");
            other.button("Save policy").click();
            other.button("Take access").click();
            assertThat(other.page().getByRole(AriaRole.STATUS)).containsText("saved");
        }
        tab.button("Save policy").click();
        assertThat(tab.alert()).containsText("has changed since you loaded it");
        assertThat(gateway.admin().get("/v1/buckets/books/policy").get("read").isNull())
                .isTrue();

        tab.page().goBack();
        assertThat(tab.toast()).containsText("Your draft waits on its page");
        tab.page().goForward();
        assertThat(tab.field("Who may write")).hasValue("user:bob");
        tab.button("Save policy").click();
        assertThat(tab.alert()).containsText("has changed since you loaded it");

        tab.button("Revert").click();
        assertThat(tab.field("Who may read")).isEmpty();
        tab.button("Rekey…").click();
        gateway.s3().deleteBucket(delete -> delete.bucket("books"));
        tab.button("Rekey").click();
        assertThat(tab.dialog()).containsText("does not exist");
        call(201, "POST", "/v1/buckets", "{'name': 'books'}");
        tab.button("Rekey").click();
        assertThat(tab.dialog()).containsText("Bucket books has changed");
        tab.button("Cancel").click();
        tab.button("Quota…").click();
        gateway.s3().deleteBucket(delete -> delete.bucket("books"));
        call(201, "POST", "/v1/buckets", "{'name': 'books'}");
        tab.button("Save").click();
        assertThat(tab.dialog()).containsText("Bucket books has changed");
        tab.button("Cancel").click();

        call(201, "POST", "/v1/users", "{'name': 'twice', 'tenant': 'ann'}");
        tab.go("Users", "twice");
        tab.region("Attributes").waitFor();
        tab.button("Remove user…").click();
        tab.button("Next").click();
        call(201, "POST", "/v1/users/twice/keys", "{}");
        tab.button("Remove").click();
        assertThat(tab.dialog()).containsText("User twice has changed");
        call(200, "DELETE", "/v1/users/twice", "");
    }

    @Test
    void anyVersionIsDownloadedAndADeleteIsUndone() throws Exception {
        String key = "pagés/a b+#?.html";
        gateway.s3().createBucket(create -> create.bucket("site"));
        gateway.s3().putBucketVersioning(put -> put.bucket("site").versioningConfiguration(to -> to.status("Enabled")));
        for (String text : List.of("<h1>first", "second", "third")) {
            gateway.s3()
                    .putObject(
                            put -> put.bucket("site").key(key).contentType("text/html"), RequestBody.fromString(text));
        }
        tab.go("Buckets", "site");
        assertThat(tab.main()).containsText("in 1 object, 3 versions");

        tab.go("Overview");
        assertThat(tab.main()).containsText(Pattern.compile("in \\d+ objects?, \\d+ versions"));
        tab.go("Buckets", "site", "Files", "pagés/");
        assertThat(saved(tab.button("Download"))).hasContent("third");
        tab.button("Versions").click();
        assertThat(tab.dialog().locator("tbody tr")).hasCount(3);
        assertThat(saved(tab.dialog().getByText("Download").last())).hasContent("<h1>first");
        tab.button("Done").click();

        gateway.s3().deleteObject(delete -> delete.bucket("site").key(key));
        tab.go("Buckets", "site", "History");
        assertThat(tab.region("Timeline")).containsText("Overwritten: 2 versions");
        tab.row("Deleted: 1 version").getByText("Rewind to before…").click();
        tab.button("Preview").click();
        assertThat(tab.dialog()).containsText("Would restore 1 key");
        assertThat(gateway.s3().listObjectsV2(list -> list.bucket("site")).contents())
                .isEmpty();
        tab.button("Rewind").click();
        assertThat(tab.page().locator(".jobs > li").first()).containsText("Restored 1 key");
        assertThat(gateway.s3()
                        .getObjectAsBytes(get -> get.bucket("site").key(key))
                        .asUtf8String())
                .isEqualTo("third");

        gateway.s3().createBucket(create -> create.bucket("gone"));
        gateway.s3().putObject(put -> put.bucket("gone").key(key), RequestBody.fromString("last"));
        gateway.s3().deleteObject(delete -> delete.bucket("gone").key(key));
        gateway.s3().deleteBucket(delete -> delete.bucket("gone"));
        tab.go("Buckets");
        tab.button("Removed buckets").click();
        tab.link("gone").click();
        assertThat(saved(tab.button("Download"))).hasContent("last");

        tab.go("Audit");
        assertThat(tab.main()).containsText("object.download");
    }

    @Test
    void aMachineGetsLinesToPasteAndItsBackupsAreWatched() throws Exception {
        tab.go("Users");
        tab.button("Add a machine…").click();
        tab.field("Name").fill("database");
        tab.button("Add").click();
        String secret = tab.field("Secret key").inputValue();
        assertThat(tab.field("Lines to paste").inputValue())
                .contains(secret, "s3://database", gateway.url().toString());
        tab.page().keyboard().press("Escape");
        tab.page().keyboard().press("Escape");
        assertThat(tab.field("Secret key")).isVisible();
        tab.button("Done").click();

        tab.go("Overview");
        assertThat(tab.region("Safety")).containsText("databasenone yetNot due yet");
    }

    @Test
    void aReadOnlyTokenIsMadeDownloadsNothingAndIsRevoked() throws Exception {
        gateway.put("secret", new byte[1]);
        tab.go("Tokens");
        tab.button("New token").click();
        tab.field("Name").fill("viewer");
        tab.button("Make token").click();
        String token = tab.field("Secret").inputValue();
        tab.button("Done").click();
        assertThat(postDownload(token)).isEqualTo(403);
        assertThat(postDownload(gateway.adminToken())).isEqualTo(200);

        tab.button("Revoke…").click();
        tab.button("Revoke").click();
        assertThat(tab.main()).containsText("No named tokens");
        assertThat(tab.main().locator("h1")).isFocused();
        assertThat(postDownload(token)).isEqualTo(401);
        assertThat(postDownload("")).isEqualTo(401);
    }

    @Test
    void quotasAreSetAndHold() throws Exception {
        call(201, "POST", "/v1/buckets", "{'name': 'small', 'owner': 'bob'}");
        tab.go("Buckets", "small");
        tab.button("Quota…").click();
        tab.field("GiB").fill(String.valueOf(1000.0 / (1 << 30)));
        tab.button("Save").click();
        assertThat(tab.main()).containsText("with a quota of 1,000 B");
        assertThatThrownBy(() -> putInSmall(1001)).hasMessageContaining("bucket past its quota");

        tab.go("Tenants");
        tab.row("bob").getByText("Quota…").click();
        tab.field("GiB").fill(String.valueOf(500.0 / (1 << 30)));
        call(200, "PUT", "/v1/tenants/bob/quota", "{'quota_bytes': 7}");
        tab.button("Save").click();
        assertThat(tab.dialog()).containsText("Tenant bob has changed");
        tab.button("Cancel").click();
        assertThat(tab.row("bob")).containsText("7 B");
        tab.row("bob").getByText("Quota…").click();
        tab.field("GiB").fill(String.valueOf(500.0 / (1 << 30)));
        tab.button("Save").click();
        assertThat(tab.row("bob")).containsText("500 B");
        assertThatThrownBy(() -> putInSmall(501)).hasMessageContaining("tenant past its quota");
    }

    @Test
    void theOverviewSaysWhenTheLastExportWas() throws Exception {
        assertThat(tab.region("Safety")).containsText("Last exportNever");
        sandbox.strew("export", "saved").assertSuccess();
        assertThat(tab.region("Safety")).containsText("Last exportjust now");
    }

    @Test
    void aStaleTabReplacesNoPrices() throws Exception {
        tab.go("Cost");
        tab.button("Prices…").first().click();
        tab.field("Download, for a GiB").fill("0.09");
        call(200, "PUT", "/v1/prices/a", "{'storage': 0.02}");
        tab.button("Save").click();
        assertThat(tab.dialog()).containsText("The price of cloud a has changed");
    }

    private void putInSmall(int bytes) {
        gateway.s3().putObject(put -> put.bucket("small").key("k"), RequestBody.fromBytes(new byte[bytes]));
    }

    private int postDownload(String token) {
        return tab.page()
                .request()
                .post(
                        gateway.adminUrl() + "/v1/buckets/" + BUCKET + "/content?key=secret",
                        RequestOptions.create().setForm(FormData.create().set("token", token)))
                .status();
    }

    private Path saved(Locator button) {
        Download download = tab.page().waitForDownload(button::click);
        assertThat(download.suggestedFilename()).startsWith("a b+#");
        return download.path();
    }
}
