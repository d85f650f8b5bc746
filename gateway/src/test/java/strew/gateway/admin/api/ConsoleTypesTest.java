package strew.gateway.admin.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import strew.gateway.cost.Bill;
import strew.gateway.cost.BillComparison;
import strew.gateway.imports.ImportReport;
import strew.store.History;
import strew.store.Maintenance;
import strew.store.StoreStatus;
import strew.store.admin.AuditLog;
import strew.store.admin.CloudPrices;
import strew.store.admin.Tenants;
import strew.store.admin.Tokens;
import strew.store.admin.Users;

/// Keeps the console's types equal to the API's records. `scripts/lint` then checks the console against those types, so
/// a field that is renamed in Java fails one or the other.
class ConsoleTypesTest {
    private static final Path FILE = Path.of("src/main/resources/strew/gateway/console/answers.d.ts");
    private static final String UPDATE = "console.types.update";

    /// What the console sends and reads. The records inside these are added automatically.
    private static final List<Class<?>> USED = List.of(
            Page.class,
            Problem.class,
            AuditLog.Entry.class,
            TokenApi.Caller.class,
            MonitorApi.Status.class,
            MonitorApi.Alerts.class,
            MonitorApi.History.class,
            BillComparison.class,
            BucketApi.Listed.class,
            FileApi.Entry.class,
            HistoryApi.Removals.class,
            History.Change.class,
            MachineApi.Clients.class,
            MachineApi.NewMachine.class,
            MachineApi.AddedMachine.class,
            TokenApi.AddedToken.class,
            Tokens.Token.class,
            BucketApi.NewBucket.class,
            BucketApi.CreatedBucket.class,
            BucketApi.Watch.class,
            PolicyApi.Changed.class,
            PolicyApi.Preview.class,
            UserApi.NewUser.class,
            UserApi.AddedUser.class,
            UserApi.Attributes.class,
            Users.Losses.class,
            UserApi.AttributesPreview.class,
            UserApi.BucketRights.class,
            UserApi.Departure.class,
            UserApi.KitFile.class,
            Tenants.Tenant.class,
            CloudPrices.Entered.class,
            History.Timeline.class,
            JobStatus.class,
            Maintenance.LostObject.class);

    private static final Map<Class<?>, String> NAMES = Map.ofEntries(
            Map.entry(AuditLog.Entry.class, "AuditEntry"),
            Map.entry(StoreStatus.CloudStatus.class, "Cloud"),
            Map.entry(StoreStatus.PoolStatus.class, "Pool"),
            Map.entry(BillComparison.class, "Cost"),
            Map.entry(Bill.Line.class, "BillLine"),
            Map.entry(BucketApi.Listed.class, "Bucket"),
            Map.entry(FileApi.Entry.class, "FileEntry"),
            Map.entry(PolicyApi.Formulas.class, "Policy"),
            Map.entry(PolicyApi.Changed.class, "PolicyChange"),
            Map.entry(CloudPrices.Entered.class, "EnteredPrice"),
            Map.entry(JobStatus.class, "Job"),
            Map.entry(History.Change.class, "RewindChange"),
            Map.entry(History.Summary.class, "HistorySummary"));

    @Test
    void theConsolesTypesAreThoseOfTheRecords() throws IOException {
        var types = new TypeScript(NAMES);
        USED.forEach(types::declare);
        types.declareMerged(
                "JobReport",
                Stream.concat(
                        Stream.of(HistoryApi.Rewound.class, ImportReport.class),
                        Arrays.stream(Maintenance.class.getDeclaredClasses())
                                .filter(type -> type.getSimpleName().endsWith("Report"))));
        String generated = "// Generated from the admin API's records by ConsoleTypesTest, with -D%s. Do not edit.\n%s"
                .formatted(UPDATE, types.namespace("Api"));
        if (System.getProperty(UPDATE) != null) {
            Files.writeString(FILE, generated);
        }
        assertThat(FILE)
                .as("The records have changed: run this test with -D%s", UPDATE)
                .hasContent(generated);
    }
}
