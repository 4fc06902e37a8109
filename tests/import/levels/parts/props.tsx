<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" tiledversion="1.8.2" name="props" tilewidth="16" tileheight="16" tilecount="4" columns="2">
 <image source="props.png" width="32" height="32"/>
 <tile id="2" type="chest">
  <properties>
   <property name="gold" type="int" value="5"/>
   <property name="prompt" value="Open"/>
  </properties>
 </tile>
</tileset>
