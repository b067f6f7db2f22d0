package com.example.app;

import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;

@Mapper
public interface ItemMapper {
  @Select("select count(*) from item where gate(id) >= #{least}")
  long report(int least);

  @Select("select price from item where id = #{id}")
  int price(int id);
}
