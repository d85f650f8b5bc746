package strew.it.harness;

import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestWatcher;

/// For ordered tests that share a store. Once one has failed, the rest are skipped, since they would fail for its
/// reason and hide it.
public final class StopAtFirstFailure implements ExecutionCondition, TestWatcher {
    private volatile String failed;

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        return failed == null
                ? ConditionEvaluationResult.enabled("nothing has failed")
                : ConditionEvaluationResult.disabled(failed + " failed, and left the store in an unknown state");
    }

    @Override
    public void testFailed(ExtensionContext context, Throwable cause) {
        failed = context.getDisplayName();
    }
}
