module com.example.plain {
  requires io.sluice;
}
