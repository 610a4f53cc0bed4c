/** The data folder, and the ledger's rows and snapshots in RocksDB. */
@NullMarked
package io.headgate.coordinator.storage;

import org.jspecify.annotations.NullMarked;
