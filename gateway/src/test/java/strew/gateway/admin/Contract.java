package strew.gateway.admin;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.dialect.Dialects;
import java.net.http.HttpResponse;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import strew.gateway.admin.api.Json;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/// Holds requests and answers to the OpenAPI document that the server gives.
final class Contract {
    private static final SchemaRegistry VALIDATORS = SchemaRegistry.withDefaultDialect(
            Dialects.getDraft202012(),
            registry -> registry.schemaRegistryConfig(
                    SchemaRegistryConfig.builder().formatAssertionsEnabled(true).build()));

    final JsonNode document;
    private final JsonNode definitions;
    private final Map<JsonNode, Schema> compiled = new HashMap<>();

    Contract(String served) {
        document = Json.MAPPER.readTree(served.replace("#/components/schemas/", "#/$defs/"));
        definitions = document.at("/components/schemas");
        // The document leaves answers open to later fields. Here, one that it does not describe is a fault.
        definitions
                .valueStream()
                .filter(schema -> schema.has("properties") && !schema.has("additionalProperties"))
                .forEach(schema -> ((ObjectNode) schema).put("additionalProperties", false));
    }

    void check(HttpResponse<String> answer, String request) {
        JsonNode described = document.at("/components/responses/Problem");
        if (answer.statusCode() < 400) {
            JsonNode operation =
                    operation(answer.request().method(), answer.uri().getRawPath());
            if (!request.isEmpty()) {
                validate(operation.required("requestBody").at("/content/application~1json/schema"), request);
            }
            described = operation.required("responses").required(String.valueOf(answer.statusCode()));
        }
        if (!described.has("content")) {
            assertThat(answer.body()).isEmpty();
            return;
        }
        String type = answer.headers().firstValue("Content-Type").orElseThrow();
        if (type.endsWith("json")) {
            validate(described.required("content").required(type).required("schema"), answer.body());
        } else {
            assertThat(described.required("content").propertyNames()).anyMatch(type::startsWith);
        }
    }

    private JsonNode operation(String method, String path) {
        return document.required("paths")
                .propertyStream()
                .filter(item -> path.matches(item.getKey().replaceAll("\\{\\w+}", "[^/]+")))
                .min(Comparator.comparing(item -> item.getKey().contains("{")))
                .orElseThrow()
                .getValue()
                .required(method.toLowerCase(Locale.ROOT));
    }

    private void validate(JsonNode schema, String json) {
        Schema validator = compiled.computeIfAbsent(
                schema, _ -> VALIDATORS.getSchema(((ObjectNode) schema.deepCopy()).set("$defs", definitions)));
        assertThat(validator.validate(Json.MAPPER.readTree(json))).as(json).isEmpty();
    }
}
