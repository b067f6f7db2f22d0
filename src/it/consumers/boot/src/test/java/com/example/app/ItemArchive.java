package com.example.app;

import io.sluice.spring.InWorkload;
import org.springframework.data.jpa.repository.JpaRepository;

@InWorkload(queue = "batch", tag = "frozen")
public interface ItemArchive extends JpaRepository<Item, Integer> {}
