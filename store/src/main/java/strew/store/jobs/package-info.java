/// Runs the long jobs, on request or on the schedule, and holds those that change buckets and keys.
@NullMarked
package strew.store.jobs;

import org.jspecify.annotations.NullMarked;
