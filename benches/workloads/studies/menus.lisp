;;; menus: a user reads down a menu of buttons, clicks the wanted one, and comes to remember where each is.
(clear-all)
(defparameter *size* 25)

(define-model user
  (sgp :v nil :ncnar nil :style-warnings nil :model-warnings nil :short-copy-names t :lhst nil :rhst nil)
  (sgp :esc t :bll 0.5 :ans 0.4 :rt -0.5 :lf 0.3 :visual-num-finsts 12 :visual-finst-span 10)
  (chunk-type place label y)
  (chunk-type task step target y)
  (define-chunks (start) (recall) (look) (read) (click) (done))
  (p start =goal> step start target =label ==> =goal> step recall +retrieval> label =label)
  (p remembered =goal> step recall =retrieval> y =y ==> =goal> step look +visual-location> kind text screen-y =y)
  (p from-top =goal> step recall ?retrieval> buffer failure ==> =goal> step look +visual-location> kind text screen-y lowest)
  (p look
     =goal> step look
     =visual-location> screen-y =y
     ?visual> state free
   ==>
     =goal> step read y =y
     +visual> cmd move-attention screen-pos =visual-location)
  (p next
     =goal> step read target =label
     =visual> - value =label
   ==>
     =goal> step look
     +visual-location> kind text > screen-y current screen-y lowest)
  (p point
     =goal> step read target =label y =y
     =visual> value =label screen-pos =place
     ?manual> state free
     ?imaginal> state free
   ==>
     =goal> step click
     +imaginal> label =label y =y
     +manual> cmd move-cursor loc =place)
  (p click
     =goal> step click
     =imaginal>
     ?manual> state free
   ==>
     =goal> step done
     +manual> cmd click-mouse))

(defparameter *labels* '("new" "open" "save" "print" "undo" "cut" "copy" "paste" "find" "quit"))
(defvar *clicked* nil)
(defun clicked (label) (setf *clicked* label))

(defun one-trial (target)
  (let ((window (open-exp-window "menu" :visible nil :width 200 :height 400)) (start (mp-time)))
    (install-device window)
    (start-hand-at-mouse)
    (loop for label in *labels* for y from 10 by 30
          do (add-button-to-exp-window window :text label :x 20 :y y :width 100 :height 25 :action (list 'clicked label)))
    (goal-focus-fct (first (define-chunks-fct `((isa task step start target ,target)))))
    (run 20)
    (list (equal *clicked* target) (- (mp-time) start))))

(let ((right 0) (times (make-array 4 :initial-element 0)))
  (dotimes (subject *size*)
    (reset)
    (sgp-fct (list :seed (list (+ 40 subject) 0)))
    (dotimes (block 4)
      (dolist (target (permute-list *labels*))
        (destructuring-bind (hit time) (one-trial target)
          (when hit (incf right))
          (incf (aref times block) (/ time 10 *size*))))))
  (format t "menus: ~d right, by block~{ ~,2f~} s~%" right (coerce times 'list)))
