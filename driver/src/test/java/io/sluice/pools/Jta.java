package io.sluice.pools;

import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import io.agroal.narayana.NarayanaTransactionIntegration;
import jakarta.transaction.TransactionManager;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import javax.sql.DataSource;

/** Agroal with Narayana, as Quarkus has them. */
final class Jta {
  private static final TransactionManager MANAGER;

  static {
    System.setProperty("CoordinatorEnvironmentBean.transactionStatusManagerEnable", "false");
    System.setProperty("ObjectStoreEnvironmentBean.objectStoreDir", "target/transactions");
    MANAGER = com.arjuna.ats.jta.TransactionManager.transactionManager();
  }

  private Jta() {}

  static DataSource pool(String url, int size) throws SQLException {
    var jta =
        new NarayanaTransactionIntegration(MANAGER, new TransactionSynchronizationRegistryImple());
    return Brand.agroal(url, size, pool -> pool.transactionIntegration(jta));
  }

  static <T> T inTransaction(Callable<T> work) throws Exception {
    MANAGER.begin();
    try {
      return work.call();
    } catch (Exception | Error e) {
      MANAGER.setRollbackOnly();
      throw e;
    } finally {
      MANAGER.commit();
    }
  }
}
