package strew.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import strew.it.harness.Checkout;
import strew.it.harness.Eventually;
import strew.it.harness.Gateway;
import strew.it.harness.Sandbox;

/// restic prunes as it does each night, and then a thief with its key empties the repository.
class TakenOverTest {
    private static final Pattern COMMAND = Pattern.compile("`strew (rewind [^`]+)`");

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    @Test
    void aPruneRaisesNoAlertAndTheAlertsCommandUndoesTheAttack() throws Exception {
        Checkout.tool("restic");
        Checkout.tool("aws");
        Gateway gateway = sandbox.serve();
        gateway.exportTo(sandbox);
        sandbox.set("RESTIC_PASSWORD", "typed at the prompt");
        sandbox.set("RESTIC_PACK_SIZE", "4");
        String restic = gateway.linesFor("restic");
        sandbox.shell(restic + """
                mkdir tree
                for night in 1 2; do
                    head -c 9000000 /dev/urandom > tree/changing
                    restic backup tree
                done
                restic forget --keep-last 1 --prune
                """);
        // Alarms are looked for bucket by bucket, so this one's shows that restic's has been seen too.
        gateway.createBucket();
        gateway.put("large", new byte[9 << 20]);
        gateway.delete("large");
        assertThat(awaitAlert(gateway, Gateway.BUCKET)).containsOnlyOnce("strew rewind");
        sandbox.strew("dismiss", "mass_deletion", Gateway.BUCKET).assertSuccess();

        sandbox.shell("aws s3 rm --recursive s3://restic");
        Matcher command = COMMAND.matcher(awaitAlert(gateway, "restic"));
        assertThat(command.find()).isTrue();
        assertThat(sandbox.strew("status").out()).contains(command.group());
        sandbox.strew(command.group(1).split(" ", -1)).assertSuccess();

        assertThat(alerts(gateway)).doesNotContain("mass_deletion");
        assertThat(gateway.admin().call(200, "GET", "/v1/audit", "").toString()).contains("alerts.dismiss");
        // Nothing was written between the prune and the attack, so the prune is undone too, and its lock is back.
        sandbox.shell(restic.replace("restic init", "") + """
                restic --no-cache --no-lock restore latest --target restored
                cmp restored/tree/changing tree/changing
                """);
    }

    private static String awaitAlert(Gateway gateway, String bucket) throws Exception {
        Eventually.until("the alert of " + bucket, () -> alerts(gateway).contains("strew rewind " + bucket));
        return alerts(gateway);
    }

    private static String alerts(Gateway gateway) throws Exception {
        return gateway.admin().call(200, "GET", "/v1/alerts", "").toString();
    }
}
