;; Features with other position slots and types with defaults, an object creator, and what faulty features return.
(clear-all)
(defvar *ids* nil)
(defun make-star (id)
  (when (eq id (first *ids*))
    (first (define-chunks-fct (list (list 'isa 'star 'points (chunk-slot-value-fct id 'east)))))))

(define-model astronomer
  (sgp :seed (8 0) :trace-detail low)
  (chunk-type sky east north depth (zone 1))
  (chunk-type (star (:include visual-object)) (points 5) (color yellow))
  (define-chunks (star))
  (set-default-vis-loc-slots east north depth)
  (set-visloc-default east highest)
  (p look =visual-location> ?visual> state free buffer empty
   ==> =visual-location> +visual> cmd move-attention screen-pos =visual-location)
  (p next =visual> ?visual> state free
   ==> !eval! (buffer-chunk visual-location visual) +visual-location> :attended nil :nearest current))

(install-device '("vision" "object-creator" make-star))
(setf *ids* (add-visicon-features
             '(isa (sky star) east 40 north 9)
             '(isa (sky star) east 70 north 9 color red points (nil 7) size 3)
             '(isa star screen-x 5 screen-y 6 :x-slot screen-x :y-slot screen-y)
             '(east 1) '(isa comet east 1 north 2) '(east 1 north) '(east 1 north 2 :speed 3)))
(format t "~a~%" (mapcar 'null *ids*))
(format t "~a~%" (mapcar 'null (modify-visicon-features (list (second *ids*) 'north 30 'height 8 'width 4)
                                                        (list (first *ids*) 'kind 'text)
                                                        (list (first *ids*) 'east 'far))))
(run 2)
(print-visicon)
(format t "~a~%" (mapcar 'null (delete-visicon-features (first *ids*) 'nothing)))
