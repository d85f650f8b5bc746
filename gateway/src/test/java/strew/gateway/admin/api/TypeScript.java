package strew.gateway.admin.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.common.base.CaseFormat;
import com.google.common.primitives.Primitives;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.net.URI;
import java.time.Duration;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/// Writes TypeScript types for records as [Json#MAPPER] serializes them, and for the records that they hold.
final class TypeScript {
    private final Map<Class<?>, String> names;
    private final Map<String, String> declarations = new TreeMap<>();
    private final Map<String, Class<?>> declared = new TreeMap<>();

    /// @param names for the records that do not go by their simple names
    TypeScript(Map<Class<?>, String> names) {
        this.names = names;
    }

    /// Declares a record if that is yet to be done, and gives its name.
    String declare(Class<?> record) {
        String name = names.getOrDefault(record, record.getSimpleName());
        Class<?> earlier = declared.putIfAbsent(name, record);
        if (earlier == null) {
            String variables = record.getTypeParameters().length == 0 ? "" : "<" + record.getTypeParameters()[0] + ">";
            put(name + variables, record.isSealed() ? tagged(record) : fields(record, false));
        } else if (earlier != record) {
            throw new IllegalArgumentException("Both %s and %s would be named %s.".formatted(earlier, record, name));
        }
        return name;
    }

    /// Declares one type with the fields of all these records, each optional.
    void declareMerged(String name, Stream<Class<?>> records) {
        put(name, merged(records));
    }

    String namespace(String name) {
        return "declare namespace %s {\n%s}\n".formatted(name, String.join("", declarations.values()));
    }

    private void put(String name, List<String> fields) {
        String body = fields.stream().map(field -> "    " + field + ";\n").collect(Collectors.joining());
        declarations.put(name, "  type %s = {\n%s  };\n".formatted(name, body));
    }

    private List<String> tagged(Class<?> sealed) {
        List<Class<?>> cases = List.of(sealed.getPermittedSubclasses());
        String kinds = union(cases.stream()
                .map(each -> each.getAnnotation(JsonTypeName.class).value())
                .sorted());
        return Stream.concat(Stream.of("kind: " + kinds), merged(cases.stream()).stream())
                .toList();
    }

    private List<String> merged(Stream<Class<?>> records) {
        return records.flatMap(record -> fields(record, true).stream())
                .distinct()
                .sorted()
                .toList();
    }

    private List<String> fields(Class<?> record, boolean allOptional) {
        List<String> fields = new ArrayList<>();
        for (RecordComponent component : record.getRecordComponents()) {
            if (component.getAccessor().isAnnotationPresent(JsonUnwrapped.class)) {
                fields.addAll(fields(component.getType(), allOptional));
                continue;
            }
            boolean nullable = component.getAnnotatedType().isAnnotationPresent(Nullable.class);
            boolean omitsNulls = record.isAnnotationPresent(JsonInclude.class)
                    || component.getAccessor().isAnnotationPresent(JsonInclude.class);
            boolean report = record == JobStatus.class && component.getType() == JsonNode.class;
            JsonProperty named = component.getAccessor().getAnnotation(JsonProperty.class);
            fields.add((named != null && !named.value().isEmpty()
                            ? named.value()
                            : CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, component.getName()))
                    + (allOptional || (nullable && omitsNulls) ? "?: " : ": ")
                    + (report ? "JobReport" : type(component.getGenericType()))
                    + (nullable && !omitsNulls ? " | null" : ""));
        }
        return fields;
    }

    private String type(Type type) {
        return switch (type) {
            case TypeVariable<?> variable -> variable.getName();
            case ParameterizedType list
            when Collection.class.isAssignableFrom((Class<?>) list.getRawType()) ->
                arrayOf(type(list.getActualTypeArguments()[0]));
            case Class<?> c when c == boolean.class -> "boolean";
            case Class<?> c when Number.class.isAssignableFrom(Primitives.wrap(c)) -> "number";
            case Class<?> c
            when c == String.class || c == URI.class || c == Duration.class || Temporal.class.isAssignableFrom(c) ->
                "string";
            case Class<?> c when c == JsonNode.class -> "unknown";
            case Class<?> c
            when c.isEnum() ->
                union(Arrays.stream(c.getEnumConstants())
                        .map(value -> Json.MAPPER.valueToTree(value).asString()));
            case Class<?> c when c.isRecord() || c.isSealed() -> declare(c);
            default -> throw new IllegalArgumentException("There is no TypeScript type for " + type + ".");
        };
    }

    private static String arrayOf(String element) {
        return (element.contains(" | ") ? "(" + element + ")" : element) + "[]";
    }

    private static String union(Stream<String> literals) {
        return literals.map(literal -> '"' + literal + '"').collect(Collectors.joining(" | "));
    }
}
