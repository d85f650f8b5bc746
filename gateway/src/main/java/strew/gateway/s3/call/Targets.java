package strew.gateway.s3.call;

import java.util.function.Function;
import java.util.function.Supplier;
import strew.gateway.http.Exchange;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.ObjectName;
import strew.store.Description;
import strew.store.ObjectInfo;
import strew.store.OpenObject;
import strew.store.StoreException;
import strew.store.StoredObjects;

/// Finds the version that a request names, and checks that the caller is authorized for that very version.
public final class Targets {
    public static final String VERSION_ID = "x-amz-version-id";
    public static final String DELETE_MARKER = "x-amz-delete-marker";

    private final StoredObjects objects;

    public Targets(StoredObjects objects) {
        this.objects = objects;
    }

    public ObjectInfo head(Call call, ObjectName name) {
        ObjectInfo object = orMarker(name, () -> objects.head(name.bucket(), name.key(), name.version()));
        call.permit().confirm(name, object);
        call.sendVersion(object);
        return object;
    }

    public OpenObject open(Call call, ObjectName name) {
        OpenObject object = orMarker(name, () -> objects.open(name.bucket(), name.key(), name.version()));
        try {
            call.permit().confirm(name, object.info());
            return object;
        } catch (RuntimeException e) {
            object.close();
            throw e;
        }
    }

    /// Opens a copy's source. A delete marker there is a bad request, and its headers are dropped, since they would
    /// seem to describe the destination.
    public OpenObject openSource(Call call, ObjectName name) {
        try {
            OpenObject source = open(call, name);
            if (name.version() != null || !source.info().version().equals(ObjectInfo.NULL_VERSION)) {
                call.responseHeaders()
                        .set("x-amz-copy-source-version-id", source.info().version());
            }
            return source;
        } catch (S3Exception e) {
            throw (e.error() == S3Error.METHOD_NOT_ALLOWED ? S3Error.INVALID_REQUEST : e.error())
                    .because(e.getMessage());
        }
    }

    /// Changes a version's metadata.
    public void amend(Call call, ObjectName name, Function<ObjectInfo, Description> change) {
        boolean bypass = call.permit().bypasses(name);
        call.sendVersion(orMarker(
                name,
                () -> objects.amend(name.bucket(), name.key(), name.version(), bypass, object -> {
                    call.permit().confirm(name, object);
                    return change.apply(object);
                })));
    }

    private <T> T orMarker(ObjectName name, Supplier<T> lookUp) {
        try {
            return lookUp.get();
        } catch (StoreException e) {
            boolean absent = e.reason() == StoreException.Reason.NO_SUCH_KEY
                    || e.reason() == StoreException.Reason.NO_SUCH_VERSION;
            ObjectInfo marker = absent ? objects.find(name.bucket(), name.key(), name.version()) : null;
            if (marker == null || !marker.marker()) {
                throw e;
            }
            S3Exception failure = name.version() == null
                    ? S3Error.NO_SUCH_KEY.because("The key has been deleted. Its older versions are still there.")
                    : S3Error.METHOD_NOT_ALLOWED
                            .because("That version is a delete marker, which can only be deleted.")
                            .with("Allow", "DELETE")
                            .with("Last-Modified", Exchange.date(marker.modified()));
            throw failure.with(DELETE_MARKER, "true").with(VERSION_ID, marker.version());
        }
    }
}
