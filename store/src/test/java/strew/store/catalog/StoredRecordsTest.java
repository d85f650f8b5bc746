package strew.store.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.StoreException.Reason.REFUSED;
import static strew.store.TestStore.assertFails;

import com.google.common.io.Resources;
import com.google.common.reflect.ClassPath;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// Renaming a component or a constant of a stored record changes the format, and so fails here.
class StoredRecordsTest {
    @StoredRecord(version = 1)
    record Before(String name) {}

    @StoredRecord(version = 2)
    record After(String name, Integer added) {}

    /// A released line never changes but to gain fields, and then with a higher version.
    @Test
    void everyTypeHasThePinnedVersionAndFields() throws IOException {
        List<String> found = ClassPath.from(Records.class.getClassLoader()).getAllClasses().stream()
                .filter(info -> info.getName().startsWith("strew.store."))
                .<Class<?>>map(ClassPath.ClassInfo::load)
                .filter(type -> type.getProtectionDomain().equals(Records.class.getProtectionDomain()))
                .filter(type -> type.isAnnotationPresent(StoredRecord.class))
                .map(type -> "%s %d %s"
                        .formatted(
                                type.getName().substring(type.getPackageName().length() + 1),
                                type.getAnnotation(StoredRecord.class).version(),
                                describe(type)))
                .toList();

        assertThat(found)
                .containsExactlyInAnyOrderElementsOf(
                        Resources.readLines(Resources.getResource(getClass(), "stored-records.txt"), UTF_8));
    }

    @Test
    void anEarlierVersionIsReadAndALaterOneRefused() {
        assertThat(Records.decode(Records.encode(new Before("a")), After.class)).isEqualTo(new After("a", null));
        assertFails(
                REFUSED, "use a newer strew", () -> Records.decode(Records.encode(new After("a", 1)), Before.class));
    }

    private static String describe(Type type) {
        return switch (type) {
            case ParameterizedType generic ->
                Stream.of(generic.getActualTypeArguments())
                        .map(StoredRecordsTest::describe)
                        .collect(Collectors.joining(": ", "[", "]"));
            case Class<?> record
            when record.isRecord() ->
                Stream.of(record.getRecordComponents())
                        .map(field -> field.getName() + " " + describe(field.getGenericType()))
                        .collect(Collectors.joining(", ", "{", "}"));
            case Class<?> choice
            when choice.isEnum() ->
                Stream.of(choice.getEnumConstants()).map(String::valueOf).collect(Collectors.joining("|"));
            case Class<?> plain -> plain.getSimpleName();
            default -> throw new AssertionError(type + " cannot be stored");
        };
    }
}
