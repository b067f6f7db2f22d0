package io.sluice.servicebench.app;

import org.springframework.data.repository.CrudRepository;

interface Accounts extends CrudRepository<Account, Integer> {}
