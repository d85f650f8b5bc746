package strew.cloud.azure;

import com.azure.core.exception.ClientAuthenticationException;
import com.azure.core.exception.HttpResponseException;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.google.common.base.Strings;
import reactor.core.publisher.Mono;
import strew.cloud.remote.Headers;
import strew.cloud.remote.Problem;
import strew.cloud.remote.ProviderException;

/// What Azure's error codes mean.
final class AzureErrors {
    private AzureErrors() {}

    static <T> T await(Mono<T> request) throws ProviderException {
        try {
            return request.blockOptional().orElseThrow(ProviderException::notFromProvider);
        } catch (ClientAuthenticationException _) {
            throw new ProviderException(Problem.NO_CREDENTIALS, "set account_key or sas_token");
        } catch (HttpResponseException e) {
            Headers headers = headersOf(e.getResponse().getHeaders());
            String code = Strings.nullToEmpty(headers.get("x-ms-error-code"));
            int status = e.getResponse().getStatusCode();
            Problem problem = code.isEmpty() ? null : meaning(status, code, Strings.nullToEmpty(e.getMessage()));
            throw ProviderException.answered(status, code, problem, headers);
        }
    }

    static Headers headersOf(HttpHeaders headers) {
        return name -> headers.getValue(HttpHeaderName.fromString(name));
    }

    private static Problem meaning(int status, String code, String message) {
        return switch (code) {
            case "BlobNotFound" -> Problem.NO_BLOB;
            case "ContainerNotFound", "ContainerBeingDeleted", "InvalidResourceName" -> Problem.NO_BUCKET;
            case "AuthenticationFailed", "InvalidAuthenticationInfo" ->
                message.contains("Request date header too") ? Problem.WRONG_CLOCK : Problem.BAD_CREDENTIALS;
            case "AccountIsDisabled" -> Problem.ACCOUNT_DISABLED;
            case "BlobArchived", "BlobBeingRehydrated" -> Problem.ARCHIVED;
            case "BlobImmutableDueToPolicy", "BlobImmutableDueToLegalHold" -> Problem.LOCKED;
            // A partition at its limit gives either.
            case "ServerBusy", "OperationTimedOut" -> Problem.THROTTLED;
            case "Md5Mismatch" -> Problem.DAMAGED;
            default -> Problem.ofProvidersStatus(status);
        };
    }
}
