create alias gate for 'com.example.Gate.pass';
