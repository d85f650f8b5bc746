package strew.gateway.cli;

import static strew.gateway.admin.AdminClient.path;
import static strew.gateway.terminal.Columns.cell;
import static strew.gateway.terminal.Columns.time;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/// `strew user`.
@Command(name = "user", description = "Add, change and remove users.", subcommands = UserCommand.Keys.class)
final class UserCommand extends ServerCommand {
    private static final String USERS = "/v1/users";
    private static final String USER = USERS + "/{}";

    static final class GivenKeys {
        @Option(
                names = "--access-key",
                paramLabel = "A",
                required = true,
                description = "The access key (default: random).")
        private @Nullable String accessKey;

        @Option(names = "--secret-key", paramLabel = "S", required = true, description = "Its secret key.")
        private @Nullable String secretKey;
    }

    record NewUser(
            String name,
            @Nullable String email,
            @Nullable String tenant,
            @Nullable List<String> attributes,
            @Nullable String accessKey,
            @Nullable String secretKey) {}

    record NewKey(@Nullable String accessKey, @Nullable String secretKey) {}

    record AttributeChange(
            @Nullable List<String> give, @Nullable List<String> take) {}

    @Command(name = "add", description = "Add a user, and print their S3 keys once.")
    void add(
            @Parameters(paramLabel = "NAME", description = "The user's name.") String name,
            @ArgGroup(exclusive = false) @Nullable GivenKeys given,
            @Option(names = "--email", paramLabel = "E", description = "Their email address.") @Nullable String email,
            @Option(names = "--tenant", paramLabel = "T", description = "Their tenant (default: a new one, NAME).")
                    @Nullable
                    String tenant,
            @Option(names = "--attribute", paramLabel = "X", description = "An attribute for policies to name.")
                    @Nullable
                    List<String> attributes,
            @Mixin JsonOption json)
            throws IOException {
        GivenKeys keys = Objects.requireNonNullElseGet(given, GivenKeys::new);
        var wanted = new NewUser(name, email, tenant, attributes, keys.accessKey, keys.secretKey);
        JsonNode added = server().create(USERS, wanted, pending -> sayPendingKeys(json, pending));
        if (!json.printed(added)) {
            say("Added user %s, of tenant %s.".formatted(name, cell(added.required("user"), "tenant")));
            sayKeys(added.required("keys"));
        }
    }

    @Command(name = "list", description = "List the users.")
    void list(@Mixin JsonOption json) throws IOException {
        printList(
                USERS,
                Long.MAX_VALUE,
                json,
                "NAME TENANT EMAIL KEYS KITS ATTRIBUTES",
                user -> List.of(
                        cell(user, "name"),
                        cell(user, "tenant"),
                        cell(user, "email"),
                        String.valueOf(user.required("access_keys").size()),
                        String.valueOf(user.required("kits").size()),
                        cell(user, "attributes")));
    }

    @Command(name = "show", description = "Show a user, with their access keys and kits.")
    void show(@Parameters(paramLabel = "NAME", description = "The user's name.") String name, @Mixin JsonOption json)
            throws IOException {
        JsonNode user = server().get(path(USER, name));
        if (json.printed(user)) {
            return;
        }
        say("Name:       " + cell(user, "name"));
        say("Tenant:     " + cell(user, "tenant"));
        say("Email:      " + cell(user, "email"));
        say("Attributes: " + cell(user, "attributes"));
        say("Added:      " + time(user, "created"));
        for (JsonNode key : user.required("access_keys")) {
            say("Access key: %s, of %s".formatted(cell(key, "id"), time(key, "created")));
        }
        for (JsonNode kit : user.required("kits")) {
            say("Kit:        %s, of %s, with attributes %s"
                    .formatted(cell(kit, "serial"), time(kit, "created"), cell(kit, "attributes")));
        }
    }

    @Command(name = "set", description = "Change a user's attributes, and then, as a change of its own, their email.")
    void set(
            @Parameters(paramLabel = "NAME", description = "The user's name.") String name,
            @Option(names = "--email", paramLabel = "E", description = "The new address, or '' for none.") @Nullable
                    String email,
            @Option(names = "--give", paramLabel = "X", description = "An attribute to give.") @Nullable
                    List<String> give,
            @Option(names = "--take", paramLabel = "X", description = "An attribute to take.") @Nullable
                    List<String> take)
            throws IOException {
        if (give != null || take != null) {
            JsonNode losses = server().call("POST", path(USER + "/attributes", name), new AttributeChange(give, take));
            say("Changed the attributes of %s.".formatted(name));
            sayLosses(losses);
        } else if (email == null) {
            throw wrongUsage("Say what to change, with --email, --give or --take.");
        }
        if (email != null) {
            String path = path(USER + "/email", name);
            JsonNode user = email.isEmpty()
                    ? server().call("DELETE", path, null)
                    : server().call("PUT", path, Map.of("email", email));
            say("Email of %s: %s".formatted(name, cell(user, "email")));
        }
    }

    @Command(name = "remove", description = "Remove a user, with their keys and kits.")
    void remove(
            @Parameters(paramLabel = "NAME", description = "The user's name.") String name,
            @Option(names = "--to", paramLabel = "HEIR", description = "The user, or root, who gets their buckets.")
                    @Nullable
                    String heir)
            throws IOException {
        JsonNode losses =
                server().call("DELETE", heir == null ? path(USER, name) : path(USER + "?heir={}", name, heir), null);
        say("Removed user %s.".formatted(name));
        sayIfAny("Buckets that %s now owns".formatted(heir), losses.required("handed_over"));
        sayLosses(losses);
    }

    @Command(
            name = "key",
            description = "Rotate a user's S3 keys: add a pair, change the clients over, remove the old.")
    static final class Keys extends ServerCommand {
        @Command(name = "add", description = "Add a pair of keys, and print it once.")
        void add(
                @Parameters(paramLabel = "NAME", description = "The user's name.") String name,
                @ArgGroup(exclusive = false) @Nullable GivenKeys given,
                @Mixin JsonOption json)
                throws IOException {
            GivenKeys keys = Objects.requireNonNullElseGet(given, GivenKeys::new);
            JsonNode added = server().create(
                            path(USER + "/keys", name),
                            new NewKey(keys.accessKey, keys.secretKey),
                            pending -> sayPendingKeys(json, pending));
            if (!json.printed(added)) {
                sayKeys(added);
            }
        }

        @Command(name = "remove", description = "Stop a pair of keys from working.")
        void remove(
                @Parameters(paramLabel = "NAME", description = "The user's name.") String name,
                @Parameters(paramLabel = "ACCESS_KEY", description = "The pair's access key.") String accessKey)
                throws IOException {
            server().call("DELETE", path(USER + "/keys/{}", name, accessKey), null);
            say("Access key %s no longer works.".formatted(accessKey));
        }
    }

    /// They work if the change takes effect, and cannot be fetched then.
    private static void sayPendingKeys(JsonOption json, JsonNode answer) {
        if (!json.printed(answer)) {
            sayKeys(answer.has("keys") ? answer.required("keys") : answer);
        }
    }

    private static void sayKeys(JsonNode keys) {
        say("Access key: " + cell(keys, "access_key"));
        say("Secret key: " + cell(keys, "secret_key"));
        say("The secret key is not shown again.");
    }

    private static void sayLosses(JsonNode losses) {
        sayIfAny("Kits revoked", losses.required("revoked_kits"));
        sayIfAny("Buckets whose next write gets a new key", losses.required("rekeyed_buckets"));
        if (!losses.required("revoked_kits").isEmpty()
                && !losses.required("rekeyed_buckets").isEmpty()) {
            say("A revoked kit opens what those hold now, until you run \"strew rekey BUCKET --active\".");
        }
    }
}
