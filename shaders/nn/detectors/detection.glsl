struct Detection {
    float x, y, w, h, score;
    int class_id;
};
