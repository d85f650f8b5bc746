package strew.gateway.admin.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;

/// What a change makes if it takes effect. In JSON, it is the usual answer with one more field.
///
/// @param pending the reference of the change's entry in the audit log
public record Pending<T>(@JsonUnwrapped T answer, String pending) {}
