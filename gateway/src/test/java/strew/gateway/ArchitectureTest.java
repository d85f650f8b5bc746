package strew.gateway;

import static com.tngtech.archunit.core.importer.ImportOption.Predefined.DO_NOT_INCLUDE_TESTS;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.cloud.Cloud;

/// Holds the store and the gateway to the layers that `docs/architecture.md` lists. It is here because this module
/// sees the classes of both.
class ArchitectureTest {
    private static final Path REPOSITORY = Path.of("..");
    private static final int MOST_FILES = 50;
    private static final String DELETER = "strew.store.clouds.BlobDeleter";
    private static final Pattern IMPORT = Pattern.compile("(?m)^import (?:static )?([a-z0-9.]+)\\.[A-Z].*");

    private static JavaClasses classes;

    private record Use(String from, String to, String where) {}

    @BeforeAll
    static void readClasses() {
        // No rule looks inside a library, and reading them would take most of the time.
        ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
        classes = new ClassFileImporter()
                .withImportOption(DO_NOT_INCLUDE_TESTS)
                .importPackages("strew.store", "strew.gateway", "strew.cloud");
    }

    @ParameterizedTest
    @ValueSource(strings = {"store", "gateway"})
    void theTableListsEveryPackageOnce(String module) throws IOException {
        assertThat(layers(module))
                .as("the %s's packages in docs/architecture.md", module)
                .containsExactlyInAnyOrderElementsOf(classesOf(module)
                        .map(JavaClass::getPackageName)
                        .distinct()
                        .toList());
    }

    /// Every cycle has a step upwards, so this refuses cycles too.
    @ParameterizedTest
    @ValueSource(strings = {"store", "gateway"})
    void aPackageUsesOnlyThoseBelowIt(String module) throws IOException {
        List<String> layers = layers(module);
        List<Use> uses =
                uses(module).stream().filter(use -> layers.contains(use.to())).toList();

        assertThat(uses).isNotEmpty();
        assertThat(uses.stream()
                        .filter(use -> layers.indexOf(use.to()) < layers.indexOf(use.from()))
                        .map(Use::where))
                .as("uses of a package that is higher in docs/architecture.md")
                .isEmpty();
    }

    @Test
    void noPackageHasOverFiftyFiles() throws IOException {
        List<Path> files = new ArrayList<>();
        try (Stream<Path> modules = Files.list(REPOSITORY)) {
            for (Path module : modules.toList()) {
                if (Files.isDirectory(module.resolve("src/main/java"))) {
                    files.addAll(sources(module));
                }
            }
        }
        Map<Path, Long> sizes = files.stream().collect(groupingBy(Path::getParent, counting()));

        assertThat(sizes.entrySet())
                .isNotEmpty()
                .filteredOn(size -> size.getValue() > MOST_FILES)
                .as("packages of over %d files", MOST_FILES)
                .isEmpty();
    }

    @Test
    void oneClassOfTheStoreDeletesBlobs() {
        assertThat(accessesInStore()
                        .filter(access -> deletesABlob(access.getTargetOwner(), access.getName()))
                        // A wrapper of a cloud only passes the call on.
                        .filter(access -> !deletesABlob(
                                access.getOriginOwner(), access.getOrigin().getName()))
                        .map(access -> outermost(access.getOriginOwner())))
                .as("callers of Cloud.delete")
                .containsOnly(DELETER);
    }

    /// Whoever makes a deleter supplies its check of the lease.
    @Test
    void onlyTheJournalMakesADeleter() {
        assertThat(accessesInStore()
                        .filter(access -> access.getTargetOwner().getName().equals(DELETER)
                                && access.getName().equals("<init>"))
                        .map(access -> outermost(access.getOriginOwner())))
                .isNotEmpty()
                .isSubsetOf("strew.store.journal.Ledger", "strew.store.journal.log.Lease");
    }

    private static boolean deletesABlob(JavaClass owner, String method) {
        return method.equals("delete") && owner.isAssignableTo(Cloud.class);
    }

    private static Stream<JavaAccess<?>> accessesInStore() {
        return classesOf("store").flatMap(type -> type.getAccessesFromSelf().stream());
    }

    private static String outermost(JavaClass type) {
        return type.getEnclosingClass().map(ArchitectureTest::outermost).orElse(type.getName());
    }

    /// The packages in the module's table, from the top.
    private static List<String> layers(String module) throws IOException {
        return Files.readAllLines(REPOSITORY.resolve("docs/architecture.md")).stream()
                .dropWhile(line -> !line.equals("### The " + module + "'s packages"))
                .dropWhile(line -> !line.startsWith("| `"))
                .takeWhile(line -> line.startsWith("| `"))
                .map(row -> row.substring(3, row.indexOf('`', 3)))
                .map(name -> name.startsWith("strew.") ? name : "strew." + module + "." + name)
                .toList();
    }

    /// The classes show uses that need no import, and the imports show constants, which the compiler copies.
    private static List<Use> uses(String module) throws IOException {
        List<Use> uses = new ArrayList<>();
        classesOf(module)
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .forEach(use -> uses.add(new Use(
                        use.getOriginClass().getPackageName(),
                        use.getTargetClass().getPackageName(),
                        use.getDescription())));
        Path folder = REPOSITORY.resolve(module);
        for (Path file : sources(folder)) {
            Path name = folder.resolve("src/main/java").relativize(file);
            String from = name.getParent().toString().replace('/', '.');
            IMPORT.matcher(Files.readString(file))
                    .results()
                    .forEach(line -> uses.add(new Use(from, line.group(1), name + ": " + line.group())));
        }
        return uses;
    }

    private static Stream<JavaClass> classesOf(String module) {
        return classes.stream().filter(type -> type.getName().startsWith("strew." + module + "."));
    }

    private static List<Path> sources(Path module) throws IOException {
        try (Stream<Path> files = Files.walk(module.resolve("src/main/java"))) {
            return files.filter(file -> file.toString().endsWith(".java")).toList();
        }
    }
}
